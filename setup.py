from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "selfreg_ros"

# Executable name: its module under selfreg_ros.nodes.
NODES = {
    "selfreg_world": "world",
    "selfreg_estimator": "estimator",
    "selfreg_learner": "learner",
    "selfreg_planner": "planner",
    "selfreg_display": "display",
    "selfreg_sensor": "robot.sensor",
    "selfreg_motion": "robot.motion",
    "selfreg_watchdog": "robot.watchdog",
    "selfreg_dry_run": "robot.dry_run",
    "selfreg_irsim": "robot.irsim_bridge",
    "selfreg_pong": "pong",
    "selfreg_predictor": "predictor",
    "selfreg_home": "home",
    "selfreg_concepts": "concepts",
}

# Community builds of ROS 2 Jazzy. Never install them over a real ROS 2.
ROS_WHEELS = [
    "ros-rclpy[fastrtps]==7.1.6",
    "ros-diagnostic-msgs==5.3.6",
    "ros-geometry-msgs==5.3.6",
    "ros-nav-msgs==5.3.6",
    "ros-sensor-msgs==5.3.6",
    "ros-std-msgs==5.3.6",
    "ros-std-srvs==5.3.6",
    "ros-visualization-msgs==5.3.6",
]

EXTRAS = {
    "ros-wheels": ROS_WHEELS,
    "gym": ["gymnasium>=1.0", "minigrid"],
    "bags": ["rosbags"],
    "irsim": ["ir-sim>=2.12"],
    "bench": ["aalpy", "distributed", "hmmlearn", "lda", "tomotopy"],
    # pytest 9.1 breaks Jazzy's launch_testing plugin.
    "test": ["pytest>=7,<9", "pytest-timeout", "pytest-xdist", "hypothesis", "playwright"],
    "lint": ["mypy", "ruff", "types-PyYAML"],
}


def shared_files(*folders):
    files = (path for folder in folders for path in sorted(Path(folder).rglob("*")))
    return [
        (f"share/{PACKAGE}/{path.parent}", [str(path)])
        for path in files
        if path.is_file() and path.suffix != ".pyc"
    ]


setup(
    name=PACKAGE,
    version="0.1.1",
    description="Agents that learn the hidden structure of their world from symbols alone.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={"": ["*.css", "*.html", "*.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        *shared_files("config", "launch", "worlds"),
    ],
    install_requires=[
        "joblib>=1.3",
        "matplotlib",
        "numba>=0.59",
        "numpy>=1.26",
        "pillow>=10.1",
        "PyYAML",
        "scipy>=1.11",
        "tqdm",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": [
            f"selfreg = {PACKAGE}.cli:main",
            *(
                f"{name} = {PACKAGE}.nodes.entry:run_{module.replace('.', '__')}"
                for name, module in NODES.items()
            ),
        ]
    },
    zip_safe=False,
)
