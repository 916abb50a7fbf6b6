// A worker that turns camera frames into JPEGs. On the page's own thread this waits for idle time.

// As many pixels as 854x480. More would cost the server time and help only faces across a room.
const MAX_PIXELS = 410_000;
const QUALITY = 0.8;

const canvas = new OffscreenCanvas(1, 1);
// The encoder reads every pixel back, so a canvas on the graphics card would only add a copy.
const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: bitmap }) => {
  const scale = Math.min(1, Math.sqrt(MAX_PIXELS / (bitmap.width * bitmap.height)));
  const width = Math.round(bitmap.width * scale);
  const height = Math.round(bitmap.height * scale);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
  const jpeg = await blob.arrayBuffer();
  postMessage({ jpeg, width, height }, [jpeg]);
};
