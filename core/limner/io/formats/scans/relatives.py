"""Analyze 7.5, NIfTI in two files, and FreeSurfer's MGH and MGZ, which are all read as NIfTI is."""

from limner.io.formats.scans.nifti import header_for, placed, read_voxels
from limner.io.formats.streams import unpacked
from limner.io.image import Selection, Stored

_MGH_HEADER = 284  # Bytes before the voxels.


def read_analyze(data: bytes, selection: Selection, voxels: bytes) -> Stored:
    """The `voxels` of an .img file, by the `data` of its .hdr file."""
    import nibabel

    head = unpacked(data).read(348)
    is_nifti = head[344:] == b"ni1\0"
    header = (nibabel.Nifti1Header if is_nifti else nibabel.Spm2AnalyzeHeader)(head, check=False)
    stored = read_voxels(header, unpacked(voxels), header.get_data_offset(), selection.time)
    if is_nifti:
        return placed(stored, header)
    sizes = header_for(None)
    sizes["pixdim"][1:4] = header["pixdim"][1:4]
    return placed(stored, sizes, "An Analyze file does not say which side is left, so it is shown as it is stored.")


def read_mgh(data: bytes, selection: Selection) -> Stored:
    from nibabel.freesurfer.mghformat import MGHHeader

    stream = unpacked(data)
    header = MGHHeader(stream.read(_MGH_HEADER), check=False)
    stored = read_voxels(header, stream, _MGH_HEADER, selection.time)
    return placed(stored, header_for(header.get_affine()))
