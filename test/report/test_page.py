"""The HTML page: its data, and its behaviour in Chromium."""

import json
import re
import shutil

import numpy as np
import pytest

from selfreg_ros import Agent
from selfreg_ros.cli import main
from selfreg_ros.worlds import World, is_exact, load_world

MARKUP = "</script><img src=x onerror=alert(1)> $data"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    model = str(folder / "model")
    assert main(["learn", "paper-small", "--out", model, "--report", f"{folder}/run.html"]) == 0
    agent = Agent.load(model)
    agent.name_state(MARKUP)
    agent.save(model)
    assert main(["show", model]) == 0
    return folder


@pytest.mark.parametrize("name", ["run.html", "model.html"])
def test_the_frames_add_up_to_the_model(folder, name):
    text = (folder / name).read_text()
    data = json.loads(re.search(r'"application/json">(.*?)</script>', text)[1])
    table = np.full((len(data["ids"]), 6), -1)
    for frame in data["frames"]:
        table.flat[np.cumsum(frame["cells"], dtype=int)] = frame["values"]
        assert (table[:, 0] >= 0).sum() == frame["states"]
    assert data["frames"][0]["states"] <= 1 and data["unknown"] == sorted(data["unknown"])
    alive, world = table[:, 0] >= 0, load_world("paper-small")
    symbols = np.array(data["symbols"], int)[table[alive, 0] >> 1]
    successors = (alive.cumsum() - 1)[table[alive, 1:] >> 1]
    assert is_exact(World(symbols, successors), world)
    places = np.reshape(data["places"], (-1, 2))[alive]
    assert set(np.abs(places[successors] - places[:, None]).sum(axis=2).ravel()) == {0, 1}


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_in_a_browser(folder):
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True)
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url := (folder / "model.html").as_uri())
        api.expect(page.locator("#now")).to_contain_text("60 states")
        assert page.locator("#laws li").all_inner_texts() == Agent.load(folder / "model").laws()

        full = page.locator("#map").screenshot()
        x, y = page.evaluate(
            "Object.keys(data.names).flatMap((slot) => [screenX(xs[slot]), screenY(ys[slot])])"
        )
        page.locator("#map").hover(position={"x": x, "y": y})
        api.expect(page.locator("#tip")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0

        page.locator("#time").fill("0")
        page.mouse.move(0, 0)
        api.expect(page.locator("#now")).to_contain_text("Step 0:")
        assert len(page.locator("#map").screenshot()) < len(full) / 2
        page.get_by_text("Play").click()
        api.expect(page.locator("#time")).not_to_have_value("0")
        assert (errors, requests) == ([], [url])
