"""Provides the `onnx` method: the owner's embedding model on a trait's image, matched by angle."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import cv2
import numpy as np
import onnxruntime

from edged.records.errors import BadInput, Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.settings import Settings
from edged.traits.contract import AnyTraitSpec, Features, Method, Recipe
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.mmw_body.body import around_body
from edged.traits.settings import MOST_SIDE_PX, OnnxSettings
from edged.traits.trace import NO_TRACE, Trace
from edged.vision.arrays import Array, evenly, to_grey, unit_length
from edged.vision.network import open_network

MOST_FRAMES = 16  # of a video, evenly spaced: several from each phase of a stride
MOST_DIMENSIONS = 8192  # a longer output is a feature map, and would bloat every template
_FLOAT_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
}


class Embedder:
    """Loads a model and tries it once, raising BadInput if it cannot embed an image."""

    def __init__(self, settings: OnnxSettings) -> None:
        try:
            content = settings.path.read_bytes()
        except OSError as error:
            raise BadInput(error.strerror or str(error)) from None
        preparation = settings.model_dump_json(exclude={"path"}, exclude_defaults=True)
        # The bytes that are hashed are the bytes that run, wherever the file lies.
        self.digest = hashlib.sha256(content).hexdigest() + preparation
        self.wants_aligned = settings.aligned
        self._settings = settings
        self._session = open_network(content)
        self._input = _only_input(self._session)
        self._output = _chosen_output(self._session, settings.output)
        self._layout = settings.layout or _layout_of(self._input.shape)
        sizes = dict(zip(self._layout, self._input.shape, strict=True))
        self._channels = _agreed("channels", settings.channels, sizes["c"])
        self._height = _agreed("height", settings.height, sizes["h"])
        self._width = _agreed("width", settings.width, sizes["w"])
        if self._channels not in (1, 3):
            raise BadInput(f"the model takes {self._channels} channels, not 1 or 3; check layout")
        if max(np.size(settings.mean), np.size(settings.std)) > self._channels:
            raise BadInput("the model takes one channel, so mean and std are one number each")
        self._try_once()

    def prepare(self, frame: Array) -> Array:
        """Returns the frame at the model's (height, width, channels), from 0 to 1 and in RGB."""
        pixels = np.nan_to_num(frame.astype(np.float32), posinf=0, neginf=0)
        natural = (0, 255) if frame.dtype == np.uint8 else (pixels.min(), pixels.max())
        low, high = self._settings.pixel_range or natural
        pixels = np.clip((pixels - low) / ((high - low) or 1), 0, 1)
        if self._channels == 1:
            pixels = to_grey(pixels)
        shrinking = frame.shape[0] >= self._height and frame.shape[1] >= self._width
        smoothing = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
        resized = cv2.resize(pixels, (self._width, self._height), interpolation=smoothing)
        return np.broadcast_to(np.atleast_3d(resized), (self._height, self._width, self._channels))

    def embed(self, prepared: Array) -> Array:
        ordered = prepared[..., ::-1] if self._settings.colour_order == "bgr" else prepared
        scaled = (ordered - self._settings.mean) / self._settings.std
        image = scaled.transpose(2, 0, 1) if self._layout == "nchw" else scaled
        batch = np.ascontiguousarray(image[np.newaxis], _FLOAT_TYPES[self._input.type])
        try:
            (embedding,) = self._session.run([self._output], {self._input.name: batch})
        except Exception as error:  # noqa: BLE001 - onnxruntime's errors share no narrower base
            raise Unusable(f"the model failed: {error}") from None
        return np.asarray(embedding, np.float32).ravel()

    def _try_once(self) -> None:
        ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
        length = len(self.embed(self.prepare(ramp)))
        if not 2 <= length <= MOST_DIMENSIONS:
            raise BadInput(
                f"output {self._output!r} has length {length}; an embedding has 2 to"
                f" {MOST_DIMENSIONS} numbers"
            )


def onnx_method(
    embedder: Embedder, default: Method, spec: AnyTraitSpec, settings: Settings
) -> Method:
    """Returns the method that embeds a trait's aligned image, or else its crop.

    A network embeds anything, so the trait's `default` method says whether a person is there.
    """

    def views(sample: Sample) -> Iterable[Array]:
        if spec.align and embedder.wants_aligned:
            return [spec.align(settings, sample)]
        frames = spec.crop(sample).recording.frames
        taken = frames[evenly(len(frames), MOST_FRAMES)]
        closer = {Trait.GAIT: _around_walker, Trait.MMW_BODY: around_body}.get(sample.trait)
        return map(closer, taken) if closer else iter(taken)

    extractor = partial(_extract, embedder, default, views)
    return Recipe("onnx", 2, default.traits, extractor, VectorMatcher(angular=True))


def _extract(
    embedder: Embedder,
    default: Method,
    views: Callable[[Sample], Iterable[Array]],
    sample: Sample,
    trace: Trace,
) -> Features:
    judged = default.extract({sample.trait: sample}, NO_TRACE)
    prepared = (embedder.prepare(view) for view in views(sample))
    images = [image for image in prepared if np.ptp(image, axis=(0, 1)).max() > 1e-4]
    if not images:
        raise Unusable("the image is blank as the model would get it; check pixel_range")
    if sample.trait is not Trait.MMW_BODY:  # a body scan is never shown
        trace.picture("Model input", lambda: _picture(images[len(images) // 2]))
    embeddings = np.stack([embedder.embed(image) for image in images])
    if not np.isfinite(embeddings).all() or not embeddings.any():
        raise Unusable("the model gave an embedding that is zero or not a number")
    mean = unit_length(unit_length(embeddings.astype(np.float64)).mean(axis=0))
    return vector_features(mean, judged.quality, judged.advice)


def _around_walker(silhouette: Array) -> Array:
    """Returns the square that the walker fills, out of a frame that spans the whole path."""
    left, top, width, height = cv2.boundingRect((silhouette > 0).astype(np.uint8))
    if not width:
        return silhouette
    side = max(width, height)
    margins = [((side - size) // 2, (side - size + 1) // 2) for size in (height, width)]
    return np.pad(silhouette[top : top + height, left : left + width], margins)


def _picture(prepared: Array) -> Array:
    return prepared[..., 0] if prepared.shape[2] == 1 else np.rint(255 * prepared).astype(np.uint8)


def _only_input(session: onnxruntime.InferenceSession) -> onnxruntime.NodeArg:
    inputs = session.get_inputs()
    if len(inputs) != 1:
        raise BadInput(f"the model has {len(inputs)} inputs; it must take one image")
    (image,) = inputs
    if len(image.shape) != 4 or (isinstance(image.shape[0], int) and image.shape[0] > 1):
        raise BadInput(f"the model takes shape {image.shape}, not one image in NCHW or NHWC")
    if image.type not in _FLOAT_TYPES:
        raise BadInput(f"the model takes {image.type}, not floating-point pixels")
    return image


def _chosen_output(session: onnxruntime.InferenceSession, wanted: str | None) -> str:
    types: dict[str, str] = {each.name: each.type for each in session.get_outputs()}
    name = next(iter(types)) if wanted is None and len(types) == 1 else wanted
    if name is None or name not in types:
        raise BadInput(f"set output to the embedding, one of {', '.join(types)}")
    if types[name] not in _FLOAT_TYPES:
        raise BadInput(f"output {name!r} is {types[name]}, not a floating-point embedding")
    return name


def _layout_of(shape: Sequence[object]) -> str:
    first, last = shape[1] in (1, 3), shape[3] in (1, 3)
    if first == last:
        raise BadInput(f"shape {shape} does not show where 1 or 3 channels go; set layout")
    return "nchw" if first else "nhwc"


def _agreed(key: str, configured: int | None, declared: object) -> int:
    """Returns the size that the config and the model agree on. A model may leave it open."""
    if not isinstance(declared, int) or declared <= 0:
        if configured is None:
            raise BadInput(f"the model leaves its input's {key} open; set {key}")
        return configured
    if configured not in (None, declared):
        raise BadInput(f"{key} is {configured} but the model takes {declared}")
    if declared > MOST_SIDE_PX:
        raise BadInput(f"the model's {key} is {declared}; the limit is {MOST_SIDE_PX}")
    return declared
