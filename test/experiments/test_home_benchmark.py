from argparse import Namespace

from matplotlib.figure import Figure

from selfreg_ros.experiments import Bench, home, sampler


def test_one_small_home_gives_every_measure_and_a_picture(monkeypatch):
    monkeypatch.setattr(sampler, "SWEEPS", 2)
    monkeypatch.setattr(sampler, "SAMPLERS", {"selfreg_ros": sampler.fit_ours})
    options = Namespace(world="home-7x7", agents=["online"], through_wall=0.1)
    result = home.benchmark(Bench(seed=5, trials=1, options=options))
    measures = {row["Measure"]: row["online"] for row in result.rows}
    assert measures["Satisfied, %"] >= 95
    assert 1 <= measures["Steps against the shortest routes"] <= 1.5
    assert measures["New command: times fewer"] > 5
    assert measures["Motion concepts"] > measures["Flat LDA: motion"]
    assert result.data["samplers"][0]["Million tokens a second"] > 0
    figure = Figure()
    result.draw(figure)
    assert "kitchen" in [text.get_text() for text in figure.axes[0].texts]
