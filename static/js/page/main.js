// The page's own script: pointer, keys, files and storage. Everything that is computed is computed in Python.
import "./widgets.js";
import "./buttons.js";
import "./dock.js";
import "./answers.js";
import "./images.js";
import "./files.js";
import "./status.js";
import "./pool.js";
import "./dialogs.js";
import "./pointer.js";
import "./planes.js";
import "./surface.js";
import "./keys.js";
import "./autosave.js";
import "./recent.js";
import "./tasks.js";
import "./teaching.js";
