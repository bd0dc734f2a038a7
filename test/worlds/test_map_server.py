import numpy as np
import pytest
import yaml
from PIL import Image

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import load_grid

GREYS = [[0, 1, 49, 50, 205, 206, 255]]


def free_cells(folder, pixels, cell_size=0.05, image="map.png", dtype=np.uint8, **changes):
    Image.fromarray(np.array(pixels, dtype)).save(folder / image)
    settings = {"resolution": 0.05, "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    (folder / "map.yaml").write_text(yaml.dump({"image": image, **settings, **changes}))
    return load_grid(folder / "map.yaml", cell_size=cell_size).free.astype(int).tolist()


@pytest.mark.parametrize(
    ("changes", "free"),
    [
        ({}, [0, 0, 0, 0, 0, 1, 1]),
        ({"image": "map.pgm"}, [0, 0, 0, 0, 0, 1, 1]),
        ({"free_thresh": 0.25}, [0, 0, 0, 0, 1, 1, 1]),
        ({"negate": 1}, [1, 1, 1, 0, 0, 0, 0]),
        ({"negate": True, "mode": "Scale"}, [1, 1, 1, 0, 0, 0, 0]),
        ({"mode": "raw"}, [1, 0, 0, 0, 0, 0, 0]),
    ],
)
def test_thresholds_negate_and_mode(tmp_path, changes, free):
    assert free_cells(tmp_path, GREYS, **changes) == [free]


def test_colour_alpha_and_depth(tmp_path):
    pixels = [[(255, 255, 255, 255), (255, 255, 255, 200), (255, 255, 0, 255), (255, 255, 255, 0)]]
    assert free_cells(tmp_path, pixels) == [[1, 1, 0, 0]]
    assert free_cells(tmp_path, pixels, mode="scale") == [[1, 0, 0, 0]]
    assert free_cells(tmp_path, [[65535, 255]], dtype=np.uint16) == [[1, 0]]


def test_one_pixel_blocks_a_cell_counted_from_the_bottom_left(tmp_path):
    pixels = np.full((13, 19), 254)
    pixels[0] = pixels[:, -1] = pixels[7, 6] = 0
    assert free_cells(tmp_path, pixels, cell_size=0.3) == [[1, 1, 1], [1, 0, 1]]
    with pytest.raises(InputError, match="at least one pixel"):
        free_cells(tmp_path, pixels, cell_size=0.01)


@pytest.mark.parametrize(
    ("header", "cause"), [(b"P5 9000 9000 255\n", "over the limit"), (b"P5 9 9 255\n", "be read")]
)
def test_oversized_and_truncated_images(tmp_path, header, cause):
    free_cells(tmp_path, GREYS, image="map.pgm")
    (tmp_path / "map.pgm").write_bytes(header)
    with pytest.raises(InputError, match=cause):
        load_grid(tmp_path / "map.yaml")
