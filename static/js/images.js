// Draws the base64 pictures that the server sends.

export function decodeImage(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return createImageBitmap(new Blob([bytes]));
}

/** Sizes the canvas to the picture. No picture clears it. */
export function drawImage(canvas, bitmap) {
  const context = canvas.getContext("2d");
  if (bitmap) {
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
  } else {
    context.clearRect(0, 0, canvas.width, canvas.height);
  }
}
