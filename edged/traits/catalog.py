"""The methods that a config or a command line chose. A trait's package loads at first use."""

import hashlib
import importlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from edged.records.errors import BadInput
from edged.records.sample import Sample
from edged.records.spelling import suggestion
from edged.records.trait import Trait
from edged.traits.contract import AnyTraitSpec, Method
from edged.traits.settings import TraitChoice
from sensors.explain import explain


@dataclass(frozen=True)
class Chosen:
    method: Method
    tuning: str = ""  # a digest of the settings that differ from the defaults

    @property
    def label(self) -> str:
        return f"{'+'.join(self.method.traits)}/{self.method.name}"

    @property
    def stamp(self) -> str:
        """Features and models are interchangeable only under one stamp."""
        return f"{self.label}/{self.method.version}/{self.tuning}"


def spec_of(trait: Trait) -> AnyTraitSpec:
    spec: AnyTraitSpec = importlib.import_module(f"edged.traits.{trait}").SPEC
    return spec


class Catalog:
    def __init__(self, choices: Mapping[Trait, TraitChoice], fusion: str = "default") -> None:
        self._choices = choices
        self._fusion = fusion
        self._chosen = {trait: self._choose(trait) for trait in choices}

    def methods(self, traits: Collection[Trait]) -> list[Chosen]:
        """Every chosen method that these traits suffice for."""
        for trait in set(traits) - self._chosen.keys():
            self._chosen[trait] = self._choose(trait)
        return [chosen for trait in Trait if trait in traits for chosen in self._chosen[trait]]

    def crop(self, sample: Sample) -> Sample:
        return spec_of(sample.trait).crop(sample)

    def _choose(self, trait: Trait) -> list[Chosen]:
        choice = self._choices.get(trait, TraitChoice())
        spec = spec_of(trait)
        try:
            settings = spec.settings.model_validate(choice.model_extra or {})
        except ValidationError as error:
            raise BadInput(explain(error, spec.settings, f"traits.{trait}")) from None
        changed = settings.model_dump_json(exclude_defaults=True)
        tuning = "" if changed == "{}" else hashlib.sha256(changed.encode()).hexdigest()[:12]
        offered = {method.name: method for method in spec.methods(settings)}
        names = dict.fromkeys(name.strip().lower() for name in choice.method.split("+"))
        for name in names.keys() - offered.keys():
            raise BadInput(f"{trait} has no method {name!r}; {suggestion(name, offered)}")
        return [Chosen(offered[name], tuning) for name in names]
