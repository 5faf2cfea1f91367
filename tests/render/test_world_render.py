"""A picture of a world that has no camera."""

import numpy as np
import pytest

from ambf_sim import AmbfError
from pictures import ball, centre_of, paint

pytestmark = pytest.mark.usefixtures("opengl")


def test_it_frames_what_is_there_now_from_the_given_side(build):
    world = build({"red": ball(0.1, (0, -1, 0)), "blue": ball(0.1, (0, 1, 0)) | paint(0, 0, 1)})

    def places(**angles):
        picture = world.render((200, 100), elevation=0, **angles).astype(int)
        assert picture.shape == (100, 200, 3)
        return [centre_of(picture[..., channel] > picture[..., 1] + 80) for channel in (0, 2)]

    red, blue = places(azimuth=0)
    assert red[0] < 40 and (red + blue) / 2 == pytest.approx((100, 50), abs=1)
    assert places(azimuth=np.pi)[0] == pytest.approx(blue, abs=1)
    world["red"].set_pose((0, 1, 2))
    assert places(azimuth=0)[0][1] < 20
    with pytest.raises(AmbfError, match="radians"):
        world.render(elevation=30)
