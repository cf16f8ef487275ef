import gzip
import pickle

import imagecodecs
import nibabel
import numpy as np
import pytest
from pydicom import uid

from limner import InputError, read_image, read_labels
from limner.io import identify, read_label_image, write_labels
from limner.measure import measure_objects, surface_mesh
from scans import dicom, item, tilted_ball


@pytest.fixture
def voxels(rng):
    return rng.integers(0, 1000, (5, 6, 7), np.int16)


def load(data):
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(data))


def test_a_dicom_series_is_ordered_by_position(voxels, rng, tmp_path):
    for name, at in enumerate(rng.permutation(5)):
        tags = {"InstanceNumber": name, "RescaleSlope": at + 1, "RescaleIntercept": -1024}
        (tmp_path / f"IM{name}").write_bytes(dicom(voxels[at], 2.0 * at - 4, **tags))
    (tmp_path / "IM0 copy").write_bytes((tmp_path / "IM0").read_bytes())
    (tmp_path / "scout").write_bytes(dicom(voxels[0], ImageOrientationPatient=[1, 0, 0, 0, 0, -1]))
    (tmp_path / "README").write_text("exported")
    image = read_image(tmp_path)
    np.testing.assert_array_equal(image.data, voxels * np.arange(1, 6)[:, None, None] - 1024)
    assert (image.spacing, image.unit, image.series_count, image.data.dtype) == ((2, 0.5, 0.25), "mm", 2, np.int16)
    assert read_image(tmp_path, series=1).shape == (6, 7)
    saved = write_labels(voxels, format="nifti", spacing=image.spacing, unit="mm", geometry=image.geometry)
    np.testing.assert_allclose(load(saved).affine @ [4, 2, 1, 1], [-5, -6, -2, 1])
    np.testing.assert_array_equal(read_labels(saved, like=image), voxels)


def test_slices_at_one_place_are_time_points(voxels):
    files = [dicom(voxels[at], at % 2, InstanceNumber=at) for at in (3, 0, 2, 1)]
    np.testing.assert_array_equal(read_image(files, time=1).data, voxels[2:4])
    assert "not understood" in read_image(files).notices[0]
    timed = [dicom(voxels[at], TemporalPositionIdentifier=2 - at) for at in range(2)]
    np.testing.assert_array_equal(read_image(timed).data, voxels[1])
    assert read_image(timed).notices == ("This is time point 0, of 0 to 1.",)
    with pytest.raises(InputError, match="missing"):
        read_image(files[1:])


def test_multi_frame_dicom(voxels):
    groups = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, -3 * at])]) for at in range(5)]
    shared = [item(PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=0)])]
    image = read_image(dicom(voxels, PerFrameFunctionalGroupsSequence=groups, SharedFunctionalGroupsSequence=shared))
    np.testing.assert_array_equal(image.data, 2 * voxels[::-1])
    assert image.spacing == (3, 0.5, 0.25)


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda a: imagecodecs.jpeg8_encode(a, lossless=True, bitspersample=12)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda a: imagecodecs.jpeg2k_encode(a, codecformat="j2k", reversible=True)),
    ],
)
def test_compressed_signed_dicom(voxels, syntax, encode):
    pixels = voxels[0] - 500
    data = dicom(pixels, syntax=syntax, encoded=encode(pixels.view(np.uint16) & 0xFFF))
    assert "imagecodecs" in identify(data).packages
    np.testing.assert_array_equal(read_image(data).data, pixels, strict=True)


def test_the_truncated_slice_is_named(voxels, tmp_path):
    whole = dicom(voxels[0])
    for kept in (len(whole) - 10, len(whole) - 150):
        with pytest.raises(InputError, match=r"^File 2: .*truncated"):
            read_image([dicom(voxels[1], 1), whole[:kept]])
    for name, data in (("a.dcm", dicom(voxels[1], 1)), ("b.dcm", whole[:-10])):
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=r"^b\.dcm: .*truncated"):
        read_image(tmp_path)


def test_monochrome1_turns_only_the_display(voxels):
    image = read_image(
        dicom(voxels[0], PhotometricInterpretation="MONOCHROME1", RescaleSlope=2, RescaleIntercept=-1000)
    )
    np.testing.assert_array_equal(image.data, 2 * voxels[0] - 1000)
    assert image.inverted and not read_image(dicom(voxels[0])).inverted


def test_a_tilted_gantry_gives_a_round_ball_and_a_mask_in_its_place():
    files, places = tilted_ball()
    image = read_image(files)
    table = measure_objects(image.data > 0, spacing=image.spacing)
    for other in (measure_objects(image.data > 0, image), measure_objects(image.data > 0, spacing=image.voxel_edges)):
        assert other["eccentricity"][0] == table["eccentricity"][0]
    for placing in ({"spacing": pickle.loads(pickle.dumps(image.spacing))}, {"geometry": image.geometry}):
        mesh = surface_mesh(image.data > 0, **placing)
        assert mesh.volume == pytest.approx(table["volume"][0], rel=0.002)
        radii = np.linalg.norm(mesh.vertices - (mesh.vertices.min(0) + mesh.vertices.max(0)) / 2, axis=1)
        np.testing.assert_allclose(radii, 15, atol=1.5)
    measured = [table[name][0] for name in ("volume", "surface", "major_axis", "minor_axis")]
    np.testing.assert_allclose(measured, [np.pi * 30**3 / 6, np.pi * 30**2, 30, 30], rtol=0.01)
    assert "20°" in image.notices[0]
    saved = write_labels(image.data, format="nifti", spacing=image.spacing, unit="mm", geometry=image.geometry)
    assert load(saved).header["qform_code"] == 0
    ras = nibabel.affines.apply_affine(load(saved).affine, np.indices(image.shape)[::-1].transpose(1, 2, 3, 0))
    np.testing.assert_allclose(ras * (-1, -1, 1), places, atol=1e-3)
    np.testing.assert_array_equal(read_labels(saved, like=image), image.data)


def test_uneven_slices_give_no_false_spacing_and_a_mask_in_their_place(voxels):
    heights = (10, 12, 14, 18, 24)
    image = read_image([dicom(plane, height) for plane, height in zip(voxels, heights, strict=True)])
    assert image.spacing is None and "unevenly" in image.notices[0]
    saved = write_labels(voxels, format="nifti", geometry=image.geometry)
    np.testing.assert_allclose(load(saved).affine @ [0, 0, 4, 1], [-4, -5, 18, 1])
    np.testing.assert_array_equal(np.asarray(load(saved).dataobj).T[[0, 1, 2, 4, 7]], voxels)
    np.testing.assert_array_equal(read_labels(saved, like=image), voxels)


def test_jittering_cosines_are_one_series(voxels):
    tilts = 0.005 + 1e-5 * np.array([-1, 1, -1, 1, 0])
    files = [dicom(voxels[at], at, ImageOrientationPatient=[1, 0, 0, 0, 1, round(t, 6)]) for at, t in enumerate(tilts)]
    np.testing.assert_array_equal(read_image(files).data, voxels)


def region(delta, format=1, unit=3, right=6):
    sizes = {"PhysicalDeltaX": delta, "PhysicalDeltaY": 2 * delta, "RegionLocationMaxX1": right}
    return item(RegionSpatialFormat=format, PhysicalUnitsXDirection=unit, PhysicalUnitsYDirection=3, **sizes)


@pytest.mark.parametrize(
    ("tags", "spacing", "notice"),
    [
        ({"SequenceOfUltrasoundRegions": [region(0.03)]}, (0.6, 0.3), ""),
        ({"SequenceOfUltrasoundRegions": [region(0.03), region(0.01, 2, 4)]}, (0.6, 0.3), "traces"),
        ({"SequenceOfUltrasoundRegions": [region(0.03), region(0.01)]}, None, "No one pixel size"),
        ({"SequenceOfUltrasoundRegions": [region(0.03, right=13)]}, None, "No one pixel size"),
        ({"ImagerPixelSpacing": [0.2, 0.1]}, (0.2, 0.1), "on the detector"),
        ({"ImagerPixelSpacing": [0.2, 0.1], "EstimatedRadiographicMagnificationFactor": 2}, (0.1, 0.05), "of 2"),
        (
            {"ImagerPixelSpacing": [1, 1], "DistanceSourceToDetector": 8, "DistanceSourceToPatient": 2},
            (0.25,) * 2,
            "of 4",
        ),
        ({"ImagerPixelSpacing": [1, 1], "PixelSpacing": [0.8, 0.8]}, (0.8, 0.8), ""),
    ],
)
def test_pixel_sizes_are_those_within_the_patient(voxels, tags, spacing, notice):
    image = read_image(dicom(voxels[0], **{"PixelSpacing": None} | tags))
    assert image.spacing == spacing
    assert notice in image.notices[0] if notice else not image.notices


def test_a_modality_table_is_applied(voxels):
    table = item(LUTDescriptor=[1000, 0, 16], ModalityLUTType="OD")
    table.add_new("LUTData", "US", [value**2 // 20 for value in range(1000)])
    np.testing.assert_array_equal(
        read_image(dicom(voxels[0], ModalityLUTSequence=[table])).data, voxels[0] ** 2.0 // 20
    )
    mapped = dicom(voxels[0], RealWorldValueMappingSequence=[item(RealWorldValueSlope=2.0)])
    assert "real-world" in read_image(mapped).notices[0]


def test_a_dose_grid_is_in_grays(voxels):
    image = read_image(dicom(voxels, DoseGridScaling=0.001, GridFrameOffsetVector=[0, 3, 6, 9, 12]))
    np.testing.assert_allclose(image.data, voxels / 1000, rtol=1e-6)
    assert image.spacing == (3, 0.5, 0.25)


def test_spect_keeps_its_position_with_the_detector(voxels):
    place = {"ImagePositionPatient": [4, 5, 100], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}
    tags = {"DetectorInformationSequence": [item(**place)], "SliceVector": [1, 2, 3, 4, 5], "SpacingBetweenSlices": -4}
    image = read_image(dicom(voxels, **dict.fromkeys(place), **tags))
    np.testing.assert_array_equal(image.data, voxels[::-1])
    np.testing.assert_allclose(np.array(image.geometry["affine"]) @ [0, 0, 4, 1], [-4, -5, 100, 1])


def test_echoes_are_separate_images(voxels):
    files = [dicom(voxels[at], at // 2, InstanceNumber=at, EchoTime=(10, 80)[at % 2]) for at in range(4)]
    image = read_image(files, series=1)
    np.testing.assert_array_equal(image.data, voxels[1:4:2])
    assert (image.times, image.series_count) == (1, 2) and "echo time 80" in image.notices[0]
    np.testing.assert_array_equal(read_image(files, time=1).data, image.data)  # As saved projects may choose it.


@pytest.mark.parametrize(
    ("tags", "name"),
    [({"ImageType": ["ORIGINAL", "PRIMARY", "MOSAIC"]}, "mosaic"), ({"TotalPixelMatrixColumns": 35}, "tiled slide")],
)
def test_frames_that_are_no_slices_are_refused_by_name(voxels, tags, name):
    with pytest.raises(InputError, match=name):
        read_image(dicom(voxels, **tags))


def test_a_segmentation_gives_its_segments_on_the_slices_of_its_scan(voxels):
    labels = np.zeros(voxels.shape, int)
    labels[1, :2], labels[1, 4:], labels[3, 1:5] = 1, 2, 2
    present = [(1, 1), (2, 3), (2, 1)]  # Empty frames are left out.
    groups = [
        item(
            SegmentIdentificationSequence=[item(ReferencedSegmentNumber=segment)],
            PlanePositionSequence=[item(ImagePositionPatient=[4, 5, 9 * plane])],
        )
        for segment, plane in present
    ]
    tags = {"Modality": "SEG", "SegmentationType": "BINARY", "PerFrameFunctionalGroupsSequence": groups}
    frames = np.array([labels[plane] == segment for segment, plane in present], np.uint16)
    np.testing.assert_array_equal(read_labels(dicom(frames, **tags)), labels[1:4])
    scan = read_image([dicom(plane, 9 * at) for at, plane in enumerate(voxels)])
    np.testing.assert_array_equal(read_labels(dicom(frames, **tags), like=scan), labels)
    assert "overlap" in read_label_image(dicom(frames | 1, **tags)).notices[0]
