"""What every recognition method promises.

    Sample --extract--> Features --combine--> Template --project--> Entry --compare--> scores

Features and templates never depend on the gallery, and all three are plain named arrays, so
they are stored and sent without pickling. A probe is a template combined from one sample.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.settings import Settings
from edged.traits.trace import Trace
from edged.vision.arrays import Array

if TYPE_CHECKING:
    from edged.traits.detail import Detail

Arrays = Mapping[str, Array]
Template = Arrays
Entry = Arrays


@dataclass(frozen=True)
class Features:
    arrays: Arrays
    quality: float  # 0 to 1; under POOR_QUALITY a sample may probe but should not be enrolled
    advice: str = ""  # what to change for a better sample


POOR_QUALITY = 0.25


class Handicap(NamedTuple):
    """How much higher strangers score against a sample, for the detail that it has lost."""

    whole: float = 0.0  # in raw score
    unusual: float = 0.0  # the part of that for a loss that no good sensor has


class Model(Protocol):
    """What a method learnt from a gallery. Immutable, and safe to share between threads."""

    def project(self, template: Template) -> Entry:
        """Works for people whom the model has never seen. Callers may add arrays of their own."""

    def code(self, entry: Entry) -> Array:
        """A short float32 vector; a person's codes lie near each other in Euclidean distance."""

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        """One finite score an entry, whatever other entries are given. Higher is more alike.

        Calibration extrapolates the upper tail of strangers' scores, so the scale should make
        them roughly bell-shaped and leave it open at the top: −log distance, not distance.
        """

    def arrays(self) -> Arrays:
        """All that `Method.restore` needs to make this model again."""

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        """Draws how the two were matched, where there is something to see."""
        return


class Matcher(Protocol):
    """The half of a method that follows extraction."""

    def combine(self, features: Sequence[Features]) -> Template: ...

    def fit(self, people: Sequence[Template]) -> Model:
        """Accepts a single person with a single sample."""

    def restore(self, arrays: Arrays) -> Model: ...


class FixedMatcher(Model, Protocol):
    """A matcher that learns nothing, and so is its own model."""

    def fit(self, people: Sequence[Template]) -> Model:
        return self

    def restore(self, arrays: Arrays) -> Model:
        return self

    def arrays(self) -> Arrays:
        return {}

    def project(self, template: Template) -> Entry:
        return template


class Method(Matcher, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> int:
        """Raised whenever features change; stored ones are then rebuilt."""

    @property
    def traits(self) -> tuple[Trait, ...]:
        """Feature-level fusion has two."""

    def extract(self, samples: Mapping[Trait, Sample], trace: Trace) -> Features:
        """Raises Unusable for a sample that does not show the trait."""

    def handicap(self, features: Features) -> Handicap: ...


@dataclass(frozen=True)
class Recipe:
    """An extractor, which takes a sample of each trait and a trace, joined to a matcher."""

    name: str
    version: int
    traits: tuple[Trait, ...]
    extractor: Callable[..., Features]
    matcher: Matcher
    detail: "Detail | None" = None  # for a method whose strangers score higher on poorer input

    def extract(self, samples: Mapping[Trait, Sample], trace: Trace) -> Features:
        features = self.extractor(*(samples[trait] for trait in self.traits), trace)
        return self.detail.judged(features) if self.detail else features

    def handicap(self, features: Features) -> Handicap:
        return self.detail.handicap(features) if self.detail else Handicap()

    def combine(self, features: Sequence[Features]) -> Template:
        return self.matcher.combine(features)

    def fit(self, people: Sequence[Template]) -> Model:
        return self.matcher.fit(people)

    def restore(self, arrays: Arrays) -> Model:
        return self.matcher.restore(arrays)


TraitSettings = TypeVar("TraitSettings", bound=Settings)


@dataclass(frozen=True)
class TraitSpec(Generic[TraitSettings]):
    """What a trait's package exports as `SPEC`."""

    settings: type[TraitSettings]  # the keys of [traits.NAME] beside `method`
    methods: Callable[[TraitSettings], Sequence[Method]]
    # What is kept of an enrolment sample: all that any method needs, and no bystanders.
    crop: Callable[[Sample], Sample] = lambda sample: sample


AnyTraitSpec = TraitSpec[Any]
