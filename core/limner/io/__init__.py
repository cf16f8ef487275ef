"""Reading and writing files. Each decoder package is imported on first use."""

from limner.io.channel_files import group_channels, read_channels
from limner.io.display.channels import default_channel, max_projection
from limner.io.display.composite import composite
from limner.io.display.contrast import contrast_limits
from limner.io.formats import Format, identify
from limner.io.image import Image
from limner.io.limits import MAX_FILE_BYTES, MAX_PIXELS, check_file_size
from limner.io.localisations import Localisations, read_localisation_table, read_localisations
from limner.io.masks.labels import read_label_image, read_labels
from limner.io.reader import read_image
from limner.io.writers.annotations import write_coco, write_geojson, write_yolo
from limner.io.writers.figure import ColourBar, write_figure
from limner.io.writers.images import SUFFIXES, write_labels, write_map, write_picture
from limner.io.writers.meshes import write_mesh
from limner.io.writers.outlines import write_outlines
from limner.io.writers.plot import write_plot

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_PIXELS",
    "SUFFIXES",
    "ColourBar",
    "Format",
    "Image",
    "Localisations",
    "check_file_size",
    "composite",
    "contrast_limits",
    "default_channel",
    "group_channels",
    "identify",
    "max_projection",
    "read_channels",
    "read_image",
    "read_label_image",
    "read_labels",
    "read_localisation_table",
    "read_localisations",
    "write_coco",
    "write_figure",
    "write_geojson",
    "write_labels",
    "write_map",
    "write_mesh",
    "write_outlines",
    "write_picture",
    "write_plot",
    "write_yolo",
]
