// Keeps in `canvas.texts` each text that a canvas now shows, so that tests can read it.
{
  const pens = CanvasRenderingContext2D.prototype;
  const { reset, fillText, drawImage } = pens;
  pens.reset = function () {
    this.canvas.texts = [];
    reset.call(this);
  };
  pens.fillText = function (text, x, y) {
    const { actualBoundingBoxLeft: before, actualBoundingBoxRight: after } = this.measureText(text);
    const { textAlign: align, canvas } = this;
    const right = x + after;
    canvas.texts.push({ text, x, y, right, align, isWhole: x >= before && right <= canvas.width });
    fillText.call(this, text, x, y);
  };
  pens.drawImage = function (source, ...box) {
    this.canvas.texts.push(...source.texts);
    drawImage.call(this, source, ...box);
  };
}
