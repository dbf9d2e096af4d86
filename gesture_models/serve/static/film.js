// Something to play with no download: a generated tune, and a journey drawn from its position.

const SECONDS = 240;
const SAMPLE_RATE = 8000;
const NOTE_SECONDS = 0.5;
const MELODY = [0, 4, 7, 12, 9, 7, 4, 2, -3, 0, 4, 9, 7, 4, 2, -5];
const HILLS = [
  { height: 0.56, size: 46, speed: 9, lightness: 42 },
  { height: 0.68, size: 34, speed: 22, lightness: 28 },
  { height: 0.84, size: 22, speed: 55, lightness: 15 },
];

/** An 8-bit WAV file, so that the same video element plays this and a user's own file. */
export function soundtrack() {
  const noteSamples = NOTE_SECONDS * SAMPLE_RATE;
  const tune = Uint8Array.from({ length: MELODY.length * noteSamples }, (_, index) => {
    const hertz = 262 * 2 ** (MELODY[Math.floor(index / noteSamples)] / 12);
    const seconds = (index % noteSamples) / SAMPLE_RATE;
    const loudness = Math.min(seconds * 80, 1) * (1 - seconds / NOTE_SECONDS) ** 2;
    return 128 + 50 * loudness * Math.sin(2 * Math.PI * hertz * seconds);
  });
  const samples = SECONDS * SAMPLE_RATE;
  const format = [new Uint16Array([1, 1]), new Uint32Array([SAMPLE_RATE, SAMPLE_RATE]), new Uint16Array([1, 8])];
  const size = (bytes) => new Uint32Array([bytes]);
  const header = ["RIFF", size(36 + samples), "WAVEfmt ", size(16), ...format, "data", size(samples)];
  return new Blob([...header, ...Array(samples / tune.length).fill(tune)], { type: "audio/wav" });
}

export function drawScene(canvas, seconds) {
  const { width, height } = canvas;
  const pen = canvas.getContext("2d");
  const day = seconds / SECONDS;
  const sky = pen.createLinearGradient(0, 0, 0, height * 0.7);
  sky.addColorStop(0, `hsl(${205 + 60 * day} 60% ${48 - 28 * day}%)`);
  sky.addColorStop(1, `hsl(${48 - 50 * day} 90% ${82 - 16 * day}%)`);
  pen.fillStyle = sky;
  pen.fillRect(0, 0, width, height);

  pen.fillStyle = "#fff6dc";
  pen.beginPath();
  pen.arc(width * (0.1 + 0.8 * day), height * (0.5 - 0.32 * Math.sin(Math.PI * day)), 34, 0, 2 * Math.PI);
  pen.fill();

  for (const hill of HILLS) {
    pen.fillStyle = `hsl(${190 + 70 * day} 32% ${hill.lightness}%)`;
    pen.beginPath();
    pen.moveTo(0, height);
    for (let x = 0; x <= width; x += 8) {
      const along = x + seconds * hill.speed + 40 * hill.size;
      pen.lineTo(x, height * hill.height + hill.size * (Math.sin(along / 130) + 0.4 * Math.sin(along / 47)));
    }
    pen.lineTo(width, height);
    pen.fill();
  }
}
