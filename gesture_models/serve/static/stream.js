// Sends a video's frames over the WebSocket, no faster than they are answered.

import { camera } from "./camera.js";

// With two, the service has its next frame at hand while an answer is on its way.
const MOST_UNANSWERED = 2;
const RETRY_MILLISECONDS = 1500;
const JPEG_QUALITY = 0.8;

/** Returns a function that ends the stream. */
export function streamFrames(video, { view, onAnswer, onLost }) {
  let socket, sent, answered, retry, callback;

  function connect() {
    const url = new URL(`/v1/stream?mirrored=${camera.mirrored}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    socket = new WebSocket(url);
    sent = answered = 0;
    socket.onmessage = ({ data }) => {
      const answer = JSON.parse(data);
      answered = answer.frame;
      onAnswer(answer);
    };
    socket.onclose = () => {
      onLost();
      retry = setTimeout(connect, RETRY_MILLISECONDS);
    };
  }

  function onFrame(milliseconds) {
    callback = video.requestVideoFrameCallback(onFrame);
    if (socket.readyState !== WebSocket.OPEN || sent - answered >= MOST_UNANSWERED || !video.videoWidth) return;
    socket.send(JSON.stringify({ time: milliseconds / 1000, view: view() }));
    socket.send(camera.grab(video, JPEG_QUALITY));
    sent++;
  }

  connect();
  callback = video.requestVideoFrameCallback(onFrame);
  return () => {
    clearTimeout(retry);
    video.cancelVideoFrameCallback(callback);
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}
