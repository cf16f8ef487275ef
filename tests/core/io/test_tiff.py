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
    inverted = read_image(tiff(plane, photometric="miniswhite", **options))
    np.testing.assert_array_equal(inverted.data, plane)
    assert inverted.inverted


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
    channels[0, 0, 3], channels[2:, :, 3] = 65535, 0
    for options in ({}, {"metadata": None}):
        np.testing.assert_array_equal(read_image(tiff(channels, photometric="rgb", **options)).data, channels)
    channels[:2, :, 3] = 65535
    expected = np.where(channels[..., 3:], channels[..., :3], 65535)
    np.testing.assert_array_equal(read_image(tiff(channels, photometric="rgb")).data, expected)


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


@pytest.mark.parametrize("dpi", [64, 93, 200, 300, 600, 50800])
def test_a_bare_dpi_is_offered_and_never_assumed(tiff, stack, dpi):
    files = [
        tiff(stack[0, 0, 0], resolution=(dpi, dpi), resolutionunit="inch"),
        tiff(stack[0, 0, 0], resolution=(dpi, dpi), imagej=True, metadata={"unit": "inch"}),
    ]
    if dpi < 10000:
        files.append(tiff(stack[0, 0, 0], resolution=((100 * dpi, 254),) * 2, resolutionunit="centimeter"))
    for image in map(read_image, files):
        assert (image.spacing, image.unit) == (None, None)
        assert f"pixel width of {25.4 / dpi:.5g} mm" in image.notices[0]


def metaseries(state):
    props = {"state": ("bool", state), "x": ("float", 0.65), "y": ("float", 0.5), "units": ("string", "um")}
    text = "".join(f'<prop id="spatial-calibration-{k}" type="{t}" value="{v}"/>' for k, (t, v) in props.items())
    return {"software": "MetaSeries", "description": f"<MetaData><PlaneInfo>{text}</PlaneInfo></MetaData>"}


def text_tag(code, text):
    return {"extratags": [(code, "s", 0, text, True)]}


@pytest.mark.parametrize(
    ("options", "spacing", "unit"),
    [
        (text_tag(34682, "[Scan]\r\nPixelWidth=2.5e-006\r\nPixelHeight=3e-006\r\n"), (3, 2.5), "µm"),
        (text_tag(34118, "0\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 4.5 nm\r\n"), (4.5, 4.5), "nm"),
        (text_tag(34118, "0\r\nAP_PIXEL_SIZE\r\nPixel Size = 7 nm\r\n"), (1.024, 1.024), "µm"),
        ({"description": "Aperio Image Library v12\n7x6|AppMag = 20|MPP = 0.499"}, (0.499, 0.499), "µm"),
        (metaseries("on"), (0.5, 0.65), "µm"),
        (metaseries("off"), None, None),
        ({"extratags": [(65003, "s", 0, "nm"), (65009, "d", 1, 0.25), (65010, "d", 1, 0.5)]}, (0.5, 0.25), "nm"),
    ],
    ids=["FEI", "Zeiss", "older Zeiss", "Aperio", "MetaSeries", "uncalibrated MetaSeries", "Gatan"],
)
def test_makers_sizes_outrank_the_resolution(tiff, stack, options, spacing, unit):
    image = read_image(tiff(stack[0, 0, 0], resolution=(64, 64), resolutionunit="inch", metadata=None, **options))
    assert (image.spacing, image.unit) == (spacing, unit)


def imagej(tiff, array, lines, **options):
    return read_image(tiff(array, description="\n".join(["ImageJ=1.54", *lines.split()]), metadata=None, **options))


def test_imagej_micrometres_beside_centimetres(tiff, stack):
    image = imagej(tiff, stack[0, 0, 0], "unit=um", resolution=(20000, 20000), resolutionunit="centimeter")
    assert (image.spacing, image.unit) == ((0.5, 0.5), "µm")


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_imagej_signed_values(tiff, photometric):
    values = np.array([[-1000, 0], [32767, -32768]], np.int16)
    for stored in (values, (values + 32768.0).astype(np.uint16)):
        image = imagej(tiff, stored, "cf=0 c0=-32768.0 c1=1.0", photometric=photometric)
        np.testing.assert_array_equal(image.data, values, strict=True)


def test_imagej_calibration_curves(tiff):
    raw = np.array([[1, 2, 10]], np.uint8)
    assert imagej(tiff, raw, "cf=1 c0=5 c1=0 c2=2").data.tolist() == [[7, 13, 205]]
    falling = imagej(tiff, raw, "cf=5 c0=10 c1=-1")
    assert falling.data.tolist() == [[10, 5, 1]] and falling.inverted
    unknown = imagej(tiff, raw, "cf=8 c0=1 c1=1 c2=1 c3=1")
    assert unknown.data.tolist() == raw.tolist() and "not understood" in unknown.notices[0]


def test_each_file_of_an_ome_set_gives_its_own_position(stack, tiff):
    def described(position):
        channels = "".join(f'<Channel Name="{name}" SamplesPerPixel="1"/>' for name in ("DAPI", "GFP"))
        home = f'<UUID FileName="{position}.ome.tif">urn:uuid:{position}</UUID>'
        pages = "".join(f'<TiffData FirstC="{c}" IFD="{c}" PlaneCount="1">{home}</TiffData>' for c in (0, 1))
        sizes = f'SizeX="7" SizeY="6" SizeC="2" SizeZ="1" SizeT="1" PhysicalSizeX="{position}" PhysicalSizeY="3"'
        return f'<Image><Pixels DimensionOrder="XYCZT" Type="uint16" {sizes}>{channels}{pages}</Pixels></Image>'

    for position in (1, 2):
        xml = f'<OME xmlns="ome" UUID="urn:uuid:{position}">{described(1)}{described(2)}</OME>'
        image = read_image(tiff(stack[position, 0], description=xml, metadata=None))
        np.testing.assert_array_equal(image.data, np.moveaxis(stack[position, 0], 0, -1))
        assert (image.spacing, image.channel_names, image.notices) == ((3, position), ("DAPI", "GFP"), ())
