"""Files that are channels of one field."""

import numpy as np
import pytest

from limner import InputError
from limner.io import group_channels, read_channels, write_labels, write_map, write_picture

ID = "0a1b2c3d-0000-4e5f-8a9b-{:012d}"


@pytest.mark.parametrize(
    ("pattern", "tags", "field"),
    [
        ("Channel {tag}-01-A-0{n}-00.tif", "12", "01-A-01-00.tif"),
        ("plate_A0{n}_s1_w{tag}.TIF", "123", "plate_A01_s1.TIF"),
        ("cells_w{tag}_s{n}.tif", ("1DAPI", "2GFP"), "cells_s1.tif"),
        ("plate_B0{n}_w{tag}{id}.tif", "12", "plate_B01.tif"),
        ("Series00{n}_ch0{tag}.ome.tif", "01", "Series001.ome.tif"),
        ("r01c0{n}f01p01-ch{tag}sk1fk1fl1.tiff", "12", "r01c01f01p01sk1fk1fl1.tiff"),
        ("C{tag}-embryo {n}.tif", "12", "embryo 1.tif"),
        ("GFP line {n}_{tag}.png", ("DAPI", "Cy5", "GFP"), "GFP line 1.png"),
        ("AS_09125_A01f0{n}d{tag}.tif", "012", "AS_09125_A01f01.tif"),
        ("well C0{n}_c{tag}.tif", "12", "well C01.tif"),
        ("w{n}_{tag}.tif", ("DAPI", "GFP"), "w1.tif"),
        ("site{n}/{tag}.tif", ("Hoechst", "actin"), "site1/site1.tif"),
    ],
)
def test_the_usual_names_pair_in_any_order(pattern, tags, field):
    names = [[pattern.format(n=n, tag=tag, id=ID.format(10 * n + i)) for i, tag in enumerate(tags)] for n in (1, 2)]
    found = group_channels([*names[1][::-1], "overview.tif", *names[0][::-1]])
    assert sorted(list(channels.values()) for channels in found.values()) == names
    assert list(found[field].values()) == names[0]


@pytest.mark.parametrize(
    "names",
    [
        ["wound_t0.jpg", "wound_t24.jpg"],
        ["slice1.png", "slice2.png", "DSC01.jpg", "DSC02.jpg"],
        ["a_w1.tif", "b_w2.tif"],
        ["one/a_w1.tif", "two/a_w2.tif"],
        ["plate_A01.tif", "plate_C01.tif", "plate_C02.tif", "plate_D01.tif"],
        [f"plate_C{column:02}.tif" for column in range(1, 13)],
    ],
)
def test_other_names_stay_apart(names):
    assert group_channels(names) == {}


def test_a_field_that_lacks_a_file_shows_which():
    found = group_channels(["a_w1.tif", "a_w2.tif", "b_w2.tif"])
    assert found == {"a.tif": {"w1": "a_w1.tif", "w2": "a_w2.tif"}, "b.tif": {"w2": "b_w2.tif"}}


def test_the_values_and_the_calibration_are_kept(rng):
    deep, shallow = rng.integers(0, 2**16, (9, 7)), rng.integers(0, 256, (9, 7)).astype(np.uint8)
    tinted = write_picture(np.dstack([0 * shallow, shallow, 0 * shallow]))
    image = read_channels([write_labels(deep, format="tiff", spacing=0.5, unit="µm"), tinted], names=["DAPI", "GFP"])
    np.testing.assert_array_equal(image.data, np.dstack([deep, shallow]))
    assert (image.spacing, image.channel_names, image.rgb) == ((0.5, 0.5), ("DAPI", "GFP"), False)


def test_the_file_at_fault_is_named(tmp_path):
    contents = {"a": write_map(np.eye(4)), "wide": write_map(np.eye(4, 5)), "cut": write_map(np.eye(4))[:-9]}
    contents["both"] = write_map(np.ones((4, 4, 2)), channel_axis=-1)
    for name, data in contents.items():
        (tmp_path / f"{name}.tif").write_bytes(data)
    for name, cause in (("wide", "differ in size"), ("cut", "truncated"), ("both", "several channels")):
        with pytest.raises(InputError, match=f"^{name}.tif: .*{cause}"):
            read_channels([tmp_path / "a.tif", tmp_path / f"{name}.tif"])
    with pytest.raises(InputError, match="distinct name"):
        read_channels([contents["a"]] * 2, names=["a", "a"])
