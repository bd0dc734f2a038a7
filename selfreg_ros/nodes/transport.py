"""How our processes ask Fast DDS to deliver messages."""

import os

from selfreg_ros.share import share_dir

# By major version. Each reads its own variable, and spells one setting differently.
PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
USER_SETTINGS = (*PROFILE_VARIABLES.values(), "FASTDDS_BUILTIN_TRANSPORTS")


def use_our_profile() -> None:
    """Unless the user has set up Fast DDS. Call it before ROS starts."""
    if not any(map(os.environ.get, USER_SETTINGS)):
        distro = os.environ.get("ROS_DISTRO", "jazzy")  # the wheels are Jazzy's
        version = 2 if distro in ("humble", "iron", "jazzy") else 3
        os.environ[PROFILE_VARIABLES[version]] = str(share_dir() / f"config/fastdds{version}.xml")
