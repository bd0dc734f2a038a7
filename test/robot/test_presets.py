import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.robot.config import BodyConfig
from selfreg_ros.robot.presets import load_robot


def test_shipped_robots():
    assert load_robot("TurtleBot4").body.laser_yaw_deg == 90
    assert load_robot("turtlebot3").motion.max_speed <= 0.22
    with pytest.raises(InputError, match="turtlebot3, turtlebot4"):
        load_robot("turtlebot9")


def test_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_bytes(b"\xef\xbb\xbf/**:\r\n  ros__parameters:\r\n    bins_cells: [1, 2]\r\n")
    assert load_robot(str(path)).sensor.bins_cells == (1.0, 2.0)


def test_exponents_are_read_as_ros_reads_them(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("/**: {ros__parameters: {laser_x: -5e-2, radius: 0.02e1}}")
    assert load_robot(str(path)).body == BodyConfig(laser_x=-0.05, radius=0.2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("radius: 0.2", "expected settings under"),
        ("/**: {ros__parameters: {raduis: 0.2}}", "did you mean 'radius'"),
        ("/**: {ros__parameters: {max_speed: 15}}", "max_speed must be from"),
        ("/**: {ros__parameters: {max_speed: .nan}}", "max_speed must be from"),
        ("/**: {ros__parameters: {radius: wide}}", "radius must be"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        load_robot(str(path))
