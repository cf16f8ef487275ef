import numpy as np
import pytest

from limner import InputError, read_image, read_labels


@pytest.fixture
def stack(rng):
    return rng.integers(0, 4096, (3, 4, 2, 6, 7), np.uint16)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lzw"},
        {"compression": "lzw", "predictor": True},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"tile": (16, 16)},
    ],
)
def test_encodings_give_one_picture(tiff, stack, options):
    plane = stack[0, 0, 0]
    np.testing.assert_array_equal(read_image(tiff(plane, **options)).data, plane, strict=True)
    np.testing.assert_array_equal(read_image(tiff(~plane, photometric="miniswhite", **options)).data, plane)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"byteorder": ">", "truncate": True}])
def test_imagej_hyperstack(tiff, stack, options):
    tags = {"axes": "TZCYX", "spacing": 2.5, "unit": "micron"}
    data = tiff(stack, imagej=True, resolution=(4, 2), metadata=tags, **options)
    image = read_image(data, time=2)
    np.testing.assert_array_equal(image.data, np.moveaxis(stack[2], 1, -1), strict=True)
    assert (image.spacing, image.unit, image.time, image.times, image.rgb) == ((2.5, 0.5, 0.25), "µm", 2, 3, False)
    with pytest.raises(InputError, match="time=3"):
        read_image(data, time=3)
    for kept in (len(data) // 4, len(data) - 200):
        with pytest.raises(InputError, match="truncated"):
            read_image(data[:kept], time=2)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}])
def test_ome_axes_units_and_names(tiff, stack, options):
    tags = {"axes": "ZTCYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.2, "Channel": {"Name": ["DAPI", "GFP"]}}
    tags |= {"PhysicalSizeZ": 500, "PhysicalSizeZUnit": "nm"}
    image = read_image(tiff(stack, ome=True, metadata=tags, **options), time=1)
    np.testing.assert_array_equal(image.data, np.moveaxis(stack[:, 1], 1, -1))
    assert (image.spacing, image.unit, image.channel_names) == ((0.5, 0.2, 0.1), "µm", ("DAPI", "GFP"))


def test_an_ome_file_without_its_closing_metadata_is_refused(tiff, stack):
    with pytest.raises(InputError, match="truncated"):
        read_image(tiff(stack, ome=True, metadata={"axes": "ZTCYX"})[:-100])


def test_part_of_an_ome_data_set_gains_no_blank_planes(tiff, stack):
    data = tiff(stack[0, :, 0], ome=True, metadata={"axes": "ZYX"}).replace(b'SizeZ="4"', b'SizeZ="8"')
    np.testing.assert_array_equal(read_image(data).data, stack[0, :, 0])


@pytest.mark.parametrize(
    ("resolution", "unit", "expected"),
    [
        ((72, 72), "inch", (None, None)),
        ((20000, 10000), "centimeter", ((1.0, 0.5), "µm")),
        ((1, 1), "none", (None, None)),
    ],
)
def test_plain_resolution(tiff, stack, resolution, unit, expected):
    image = read_image(tiff(stack[0, 0, 0], resolution=resolution, resolutionunit=unit))
    assert (image.spacing, image.unit) == expected


def test_orientation_turns_the_spacing_too(tiff, stack):
    options = {"resolution": (20000, 10000), "resolutionunit": "centimeter", "extratags": [(274, "H", 1, 6)]}
    image = read_image(tiff(stack[0, 0, 0], **options))
    assert (image.shape, image.spacing) == ((7, 6), (0.5, 1.0))


def test_imagej_look_up_tables_leave_values_alone(tiff, stack):
    plane, green = stack[0, 0, 0].astype(np.uint8), np.outer([0, 256, 0], range(256)).astype(np.uint16)
    np.testing.assert_array_equal(read_image(tiff(plane, imagej=True, colormap=green)).data, plane)
    binary = tiff((plane > 99) * np.uint8(255), photometric="miniswhite", description="ImageJ=1.54\n", metadata=None)
    np.testing.assert_array_equal(read_labels(binary), plane > 99)


def test_a_fourth_channel_is_not_mistaken_for_alpha(tiff, stack):
    channels = np.moveaxis(stack[0, :, 0], 0, -1)
    np.testing.assert_array_equal(read_image(tiff(channels, photometric="rgb")).data, channels)


def test_nan_is_masked(tiff):
    image = read_image(tiff(np.array([[np.nan, 2], [5, np.inf]], np.float32)))
    assert image.data.tolist() == [[2, 2], [5, 5]] and image.missing.tolist() == [[True, False], [False, True]]
    assert "NaN" in image.notices[0]
    with pytest.raises(InputError, match="NaN"):
        read_image(tiff(np.full((2, 2), np.nan)))


def test_imagej_big_endian_with_no_compression_tag(tiff, stack):
    plane, compression = stack[0, 0, 0], b"\x01\x03\x00\x03\x00\x00\x00\x01"
    data = tiff(plane, imagej=True, byteorder=">")
    assert data.count(compression) == 1
    untagged = data.replace(compression, b"\x01\x05" + compression[2:])  # No reader knows tag 261.
    np.testing.assert_array_equal(read_image(untagged).data, plane, strict=True)
