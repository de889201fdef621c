import io

import gymnasium
import numpy as np
import pytest
from PIL import Image, ImageSequence

from lowbudget.problems.gym import film
from lowbudget.problems.gym.suite import Environment
from tests.problems.gym.own_envs import Fixed


class Clock(Fixed):
    """Draws a bar as long as the number of steps so far."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __init__(self, render_mode=None):
        super().__init__()
        self.render_mode, self.time = render_mode, 0

    def step(self, action):
        self.time += 1
        return super().step(action)

    def render(self):
        return np.where(np.arange(3000) < self.time, 255, 0).astype(np.uint8).repeat(3).reshape(1, -1, 3)


gymnasium.register("Clock-v0", Clock)


@pytest.mark.parametrize(("steps", "stride"), [(7, 2), (2999, 8)])
def test_frames_are_evenly_spaced_and_end_with_the_last_state(steps, stride):
    played = film.record(Environment("Clock-v0", steps), lambda _: np.float32([0]), 0)
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(played.gif)))
    times = [int((np.array(frame.convert("L")) > 127).sum()) for frame in frames]
    assert (played.steps, played.loss) == (steps, -steps)
    assert times == [*range(0, steps, stride), steps]
