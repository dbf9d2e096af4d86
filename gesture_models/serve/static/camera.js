// The one camera that Live and Record share.
//
// Frames are sent as the camera gives them. Only their display is flipped, to look like a mirror.

import { $ } from "./dom.js";

const LONGEST_SIDE = 640;
const STATES = {
  starting: ["Starting the camera", "Allow it if your browser asks."],
  off: ["The camera is off", "Nothing is being sent."],
  insecure: ["No camera on this address", "Browsers allow a camera only on localhost or over HTTPS."],
  NotFoundError: ["No camera found", "Plug one in, and start it here."],
  NotAllowedError: ["The camera is blocked", "Allow it in this site's settings, beside the address bar."],
  NotReadableError: ["The camera is busy", "Close any other app that uses it."],
  ended: ["The camera stopped", "It may have been unplugged."],
  failed: ["The camera could not start", "Check that it is plugged in and allowed."],
};

/** Sends "change" when it starts or stops, or `mirrored` changes. */
class Camera extends EventTarget {
  stream = null;
  state = "off";
  mirrored = localStorage.getItem("mirrored") === "true";
  #attempt = 0;
  #canvas = document.createElement("canvas");

  async start() {
    if (this.stream || this.state === "starting") return;
    if (!navigator.mediaDevices) return this.#become("insecure");
    const attempt = ++this.#attempt;
    this.#become("starting");
    try {
      const video = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 }, facingMode: "user" };
      const stream = await navigator.mediaDevices.getUserMedia({ video });
      if (attempt !== this.#attempt) return stream.getTracks().forEach((track) => track.stop());
      stream.getVideoTracks()[0].onended = () => this.stop("ended");
      this.stream = stream;
      this.#become("on");
    } catch (error) {
      if (attempt === this.#attempt) this.#become(error.name in STATES ? error.name : "failed");
    }
  }

  stop(state = "off") {
    this.#attempt++;
    this.stream?.getTracks().forEach((track) => track.stop());
    this.stream = null;
    this.#become(state);
  }

  /** Shows the camera in a stage, or why there is none. Returns its video element. */
  showIn(stage, alternative) {
    const video = stage.querySelector("video");
    const empty = $("no-camera").content.firstElementChild.cloneNode(true);
    empty.querySelector("button").onclick = () => this.start();
    stage.append(empty);
    this.addEventListener("change", () => {
      if (video.srcObject !== this.stream) video.srcObject = this.stream;
      stage.classList.toggle("selfie", !this.mirrored);
      empty.hidden = this.state === "on";
      const [title, text] = STATES[this.state] ?? ["", ""];
      empty.querySelector("h2").textContent = title;
      empty.querySelector("p").textContent = `${text} ${alternative}`;
      empty.querySelector("button").hidden = ["starting", "insecure"].includes(this.state);
    });
    return video;
  }

  /** The current frame as JPEG bytes. Unlike toBlob, toDataURL does not wait for the page to be idle. */
  grab(video, quality) {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
    const canvas = this.#canvas;
    [canvas.width, canvas.height] = [Math.round(video.videoWidth * scale), Math.round(video.videoHeight * scale)];
    canvas.getContext("2d", { willReadFrequently: true }).drawImage(video, 0, 0, canvas.width, canvas.height);
    return fromBase64(canvas.toDataURL("image/jpeg", quality).split(",")[1]);
  }

  setMirrored(mirrored) {
    this.mirrored = mirrored;
    localStorage.setItem("mirrored", mirrored);
    this.#become(this.state);
  }

  #become(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

export const camera = new Camera();

for (const box of document.querySelectorAll("input.mirrored")) {
  box.onchange = () => camera.setMirrored(box.checked);
  camera.addEventListener("change", () => (box.checked = camera.mirrored));
}
