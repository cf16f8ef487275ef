"""The views of the project as a whole: its list of images, its menus and its autosave."""
