"""What the launch tests share. Import it after `pytest.importorskip("launch_testing")`."""

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from selfreg_ros.share import share_dir


def include(name, **arguments):
    source = PythonLaunchDescriptionSource(str(share_dir() / "launch" / name))
    texts = [(key, str(value)) for key, value in arguments.items()]
    return IncludeLaunchDescription(source, launch_arguments=texts)


def launch_under_test(name, **arguments):
    return LaunchDescription([include(name, **arguments), ReadyToTest()])
