"""CZI, LIF, ND2 and MRC. Under Pyodide, `reference` gives what each library read natively."""

import gzip
import struct

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import instruments
from limner import InputError, read_image


@pytest.fixture
def film(rng):
    """Time, planes, rows, columns and channels."""
    return rng.integers(0, 4096, (2, 3, 5, 7, 2), np.uint16)


def test_a_czi_stack_from_zeiss_in_three_compressions():
    written = 50 * np.arange(2 * 2 * 2 * 3 * 6 * 8).reshape(2, 2, 2, 3, 6, 8)
    for scene, time in np.ndindex(2, 2):
        image = read_image(instruments.FIXTURES / "stack.czi", series=scene, time=time)
        assert_array_equal(image.data, np.moveaxis(written[scene, time], 0, -1))
    assert (image.spacing, image.unit, image.times, image.series_count) == ((2, 0.5, 0.25), "µm", 2, 2)
    assert (image.channel_names, image.channel_colours) == (("DAPI", "α-tubulin"), ("#0000ff", "#00ff00"))
    assert_allclose(image.windows, [(0.2 * 65535, 0.6 * 65535)] * 2)
    assert image.data.dtype == np.uint16 and not image.rgb


def test_the_tiles_of_a_czi_mosaic_are_joined():
    written, path = (np.arange(14 * 22 * 3) % 251).reshape(14, 22, 3), instruments.FIXTURES / "mosaic.czi"
    image = read_image(path)
    assert_array_equal(image.data, written)
    assert image.rgb and image.spacing == (0.5, 0.5) and not image.notices
    assert_array_equal(read_image(path, region=(3, 5, 12, 17)).data, written[3:12, 5:17])


def test_czi_in_jpeg_xr(rng):
    pixels = rng.integers(0, 256, (16, 32), np.uint8)
    data = instruments.czi([(pixels, 1, {"X": 0, "Y": 0})], 4, imagecodecs.jpegxr_encode)
    assert_array_equal(read_image(data).data, pixels)


def test_czi_says_which_axis_it_does_not_understand_and_which_planes_are_missing(rng):
    pixels = rng.integers(1, 256, (4, 6), np.uint8)
    places = [{"H": 0, "Z": 0}, {"H": 0, "Z": 1}, {"H": 1, "Z": 0}]
    image = read_image(instruments.czi([(pixels, 1, {"X": 0, "Y": 0} | at) for at in places]), series=1)
    assert_array_equal(image.data, [pixels, 0 * pixels])
    assert "“phase”" in " ".join(image.notices) and "1 of the 2 planes" in image.notices[0]


def test_each_image_of_a_lif_project_is_a_series(film):
    stack, section = film.transpose(0, 1, 4, 2, 3).copy(), film[0, 0, ..., 0].copy()
    data = instruments.lif((stack, "TZCYX"), (section, "ZX"), (film[0, ..., 0].copy(), "AYX"))
    image = read_image(data, time=1)
    assert_array_equal(image.data, film[1])
    assert (image.spacing, image.unit, image.times, image.series_count) == ((2, 0.5, 0.5), "µm", 2, 5)
    assert (image.channel_names, image.channel_colours) == (("Dye 0", "Dye 1"), ("#0000ff", "#00ff00"))
    image = read_image(data, series=1)
    assert_array_equal(image.data, section)
    assert image.spacing == (2, 0.5) and "“Scan 1”" in image.notices[0] and "vertical section" in image.notices[1]
    image = read_image(data, series=4)
    assert_array_equal(image.data, film[0, 2, ..., 0])
    assert "“rotation”" in image.notices[1]


def test_a_lif_colour_camera_stores_blue_first(rng):
    picture = rng.integers(0, 256, (2, 4, 8, 3), np.uint8)
    image = read_image(instruments.lif((picture[..., ::-1].copy(), "MYXS")), series=1)
    assert_array_equal(image.data, picture[1])
    assert image.rgb and "tile 2 of 2 of a mosaic" in image.notices[1]


def test_a_lif_mosaic_gives_each_tile_whole_and_numbered(film):
    tiles = film.transpose(1, 0, 4, 2, 3).copy()
    data = instruments.lif((film[0, 0, ..., 0].copy(), "YX"), (tiles, "MTCYX"))
    for tile in range(3):
        image = read_image(data, series=1 + tile, time=1)
        assert_array_equal(image.data, film[1, tile])
        assert image.spacing == (0.5, 0.5) and f"tile {tile + 1} of 3 " in image.notices[1]


def test_nd2(film):
    image = read_image(instruments.nd2(film), time=1)
    assert_array_equal(image.data, film[1])
    assert (image.spacing, image.unit, image.times) == ((2, 0.5, 0.5), "µm", 2)
    assert (image.channel_names, image.channel_colours) == (("DAPI", "GFP"), ("#0000ff", "#00ff00"))
    assert read_image(instruments.nd2(film, calibrated=False)).spacing is None


def test_an_nd2_acquisition_that_stopped_gives_its_whole_time_points(film):
    data = instruments.nd2(film, recorded=5)
    assert_array_equal(read_image(data).data, film[0])
    with pytest.raises(InputError, match="Frame 5 is not in"):
        read_image(data, time=1)


@pytest.mark.parametrize("dtype", ["i1", "<i2", ">i2", "<u2", "<f2", ">f4"])
def test_mrc(film, dtype):
    volumes = (film[..., 0] % 100).astype(dtype)
    for data in (instruments.mrc(volumes), gzip.compress(instruments.mrc(volumes))):
        image = read_image(data, series=1)
        assert_array_equal(image.data, volumes[1])
        assert (image.spacing, image.unit, image.series_count) == ((4, 2.5, 1.5), "Å", 2)


def test_mrc_axes_in_another_order_and_the_unsigned_bytes_of_imod():
    data = instruments.mrc(np.full((2, 3, 8), -1, np.int8), mapc=3, mapr=1, maps=2)
    assert read_image(data).spacing == (2.5, 1.5, 4) and read_image(data).data.max() == -1
    assert read_image(data[:152] + struct.pack("<ii", 1146047817, 0) + data[160:]).data.min() == 255


@pytest.mark.parametrize(
    ("name", "series", "order", "spatial", "names"),
    [
        ("2channel_xz.lif", 0, "ZXC", "ZX", ("FITC", "TRITC")),
        ("2channel_xz.lif", 1, "ZYXC", "ZYX", ("FITC", "TRITC")),
        ("2channel_xz.lif", 2, "ZXC", "ZX", ("FITC", "TRITC")),
        ("wavelength-sweep.lif", 0, "YXλ", "YX", ("550 nm", "560 nm")),
        ("wavelength-sweep.lif", 1, "YXΛ", "YX", ("490 nm", "495 nm")),
        ("wavelength-sweep.lif", 2, "ZYXλ", "ZYX", ("550 nm", "555 nm")),
    ],
)
def test_real_lif_files(shared_data, reference, name, series, order, spatial, names):
    import liffile

    path = shared_data / "instruments" / name
    with liffile.LifFile(path) as file:
        scan = file.images[series]
        image = read_image(path, series=series, time=scan.sizes.get("T", 1) - 1)
        whole = reference(scan.asarray).transpose([scan.dims.index(axis) for axis in "T" + order if axis in scan.dims])
        assert_array_equal(image.data, whole[-1] if "T" in scan.dims else whole)
        assert_allclose(image.spacing, reference(lambda: [1e6 * np.diff(scan.coords[axis])[0] for axis in spatial]))
    assert image.channel_names[:2] == names


def test_real_nd2_mrc_and_nrrd_files(shared_data, reference):
    import mrcfile
    import nd2
    import nrrd

    image = read_image(path := shared_data / "instruments/cluster.nd2", time=2)
    assert_array_equal(image.data, np.moveaxis(reference(lambda: nd2.imread(path))[2], 1, -1))
    assert_allclose(image.spacing, (0.5, 0.167808983, 0.167808983))
    assert image.channel_names[0] == "5-FAM/pH 9.0" and image.times == 3
    image = read_image(path := shared_data / "instruments/HAADFscan.mrc")
    assert_array_equal(image.data, reference(lambda: mrcfile.read(path)))
    assert (image.spacing, image.unit) == ((56.791313, 56.791313), "Å")
    image = read_image(path := shared_data / "instruments/ball.nrrd")
    assert_array_equal(image.data, reference(lambda: nrrd.read(str(path), index_order="C")[0]))
    assert (image.spacing, image.unit) == ((1, 1, 1), "mm")
