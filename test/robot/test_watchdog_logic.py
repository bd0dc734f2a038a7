import math

from selfreg_ros.robot.watchdog import STILL, Watchdog


def test_silence_becomes_zero_and_then_leaves_the_base_alone():
    now = [0.0]
    watchdog, outputs = Watchdog(lambda: now[0]), []
    watchdog.feed((0.2, 0.1))
    for now[0] in (0.2, 0.3, 1.2, 1.4):
        outputs.append(watchdog.output())
    assert outputs == [(0.2, 0.1), STILL, STILL, None]
    watchdog.feed(STILL)
    assert watchdog.output() is None
    watchdog.brake_again()
    assert watchdog.output() == STILL


def test_a_watchdog_that_was_frozen_for_long_still_brakes():
    now = [0.0]
    watchdog = Watchdog(lambda: now[0])
    watchdog.feed((0.2, 0.0))
    now[0] = 60.0
    assert watchdog.output() == STILL


def test_nonsense_is_not_passed_on():
    watchdog = Watchdog(lambda: 0.0)
    watchdog.feed((math.nan, 0.5))
    assert watchdog.output() == STILL
