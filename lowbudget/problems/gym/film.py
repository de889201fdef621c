"""Playing one episode, with pictures where the environment draws them."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

from PIL import Image

from lowbudget.problems.gym.environments import Env, fresh, steps
from lowbudget.problems.gym.suite import Environment

MAX_FRAMES = 500
"""A longer film is sped up, since all its frames are in memory at once."""

_FRAMES_A_SECOND = 25
_LAST_FRAME_MS = 1000


class Film(NamedTuple):
    """An episode as it was played."""

    steps: int
    loss: float
    gif: bytes | None


class _Camera:
    """Keeps evenly spaced frames, however long the episode turns out to be."""

    def __init__(self, env: Env) -> None:
        rate = env.metadata.get("render_fps") or _FRAMES_A_SECOND
        self._env, self._stride = env, max(1, round(rate / _FRAMES_A_SECOND))
        self._milliseconds = 1000 * self._stride / rate
        self._frames: list[Image.Image] = []

    def _picture(self) -> Image.Image:
        pixels: Any = self._env.render()
        return Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE)

    def watch(self, step: int) -> None:
        if step % self._stride == 0:
            self._frames.append(self._picture())
        if len(self._frames) > MAX_FRAMES:
            self._frames, self._stride = self._frames[::2], 2 * self._stride

    def gif(self) -> bytes:
        """The frames, and then the state as it is now."""
        durations = [round(self._milliseconds)] * len(self._frames) + [_LAST_FRAME_MS]
        first, *rest = *self._frames, self._picture()
        file = io.BytesIO()
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return file.getvalue()


def renders(environment: Environment) -> bool:
    with fresh(environment, 0) as env:
        return "rgb_array" in env.metadata.get("render_modes", ())


def record(environment: Environment, act: Callable[[Any], Any], seed: int) -> Film:
    with fresh(environment, seed, "rgb_array" if renders(environment) else None) as env:
        camera, loss = _Camera(env) if env.render_mode else None, 0.0
        for step, (_, reward) in enumerate(steps(env, act, seed)):
            loss -= reward
            if camera:
                camera.watch(step)
        return Film(step, loss, camera.gif() if camera else None)
