// Makes a worker for Python, hands it the parts that it asks for, and notices its death.
import { part, version } from "./parts.js";

const SOURCE = WORKER_SOURCE; // The build writes the whole script wherever this name stands.

/** `died(error)` may be called more than once. Messages that are not about parts or death go to `receive`. */
export function spawn(name, receive, died) {
  // A worker from a blob or data address inherits the page's content security policy; one from a file would not.
  const address = version.single
    ? `data:text/javascript,${encodeURIComponent(SOURCE)}`
    : URL.createObjectURL(new Blob([SOURCE], { type: "text/javascript" }));
  const worker = new Worker(address, { type: "module", name });

  // In WebKit the single file's worker, which has no origin, cannot read a Blob.
  async function supply(name) {
    try {
      const bytes = await (await part(name)).arrayBuffer();
      worker.postMessage({ type: "part", name, bytes }, [bytes]);
    } catch (error) {
      worker.postMessage({ type: "part", name, problem: error.message });
    }
  }

  worker.onerror = (event) => {
    event.preventDefault();
    died(new Error(event.message ?? "The browser refused to start a worker."));
  };
  worker.onmessage = ({ data }) => {
    if (data.type === "want") supply(data.name);
    else if (data.type === "died") died(new Error(data.message));
    // The worker holds this lock for life, so getting it reveals even a silent death.
    else if (data.type === "holding") navigator.locks.request(data.lock, () => died(new Error("The worker has gone.")));
    else receive(data);
  };
  return worker;
}
