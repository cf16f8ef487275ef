import numpy as np
import pytest

import limner
from limner.contour.experiments import compare_on_folder, compare_on_leaves


def test_the_prior_wins_on_the_leaves():
    table = compare_on_leaves(count=6, size=48, ks=(2,))
    scores = dict(zip(table["method"], table["F-measure"], strict=True))
    assert scores["default, k = 2"] > 0.95 > scores["default, no prior"]
    assert scores["paper, k = 2"] > max(scores["Bhattacharyya"], scores["misclassification"])


def test_a_folder_of_images_and_masks(tmp_path, disc, rng):
    with pytest.raises(limner.InputError, match="named images"):
        compare_on_folder(tmp_path)
    for name in ("images", "masks"):
        (tmp_path / name).mkdir()
    for radius in (26, 30):
        np.save(tmp_path / "images" / f"{radius}.npy", disc(radius) + rng.normal(0, 0.1, (96, 96)))
        np.save(tmp_path / "masks" / f"{radius}.npy", disc(radius).astype(np.uint8))
    table = compare_on_folder(tmp_path, size=48, ks=(3, 4))
    assert len(table) == 8
    assert table["F-measure"].min() > 0.9
    (tmp_path / "masks" / "30.npy").unlink()
    with pytest.raises(limner.InputError, match=r"30\.npy has no mask"):
        compare_on_folder(tmp_path)
