"""The [traits.NAME] tables. Importing this loads no method."""

from pydantic import ConfigDict

from sensors.settings import Settings


class TraitChoice(Settings):
    """Its other keys are the trait's own settings, checked when the trait is loaded."""

    model_config = ConfigDict(extra="allow")

    method: str = "default"  # or several to be fused, as in "lbp+hog"
