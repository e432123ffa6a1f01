// Draws the player's triangles with WebGL 2.

/** @import { Engine, Span } from "./engine.js" */
/**
 * @typedef {object} Upload
 * @property {string} texture
 * @property {[number, number] | null} corner Set if only a part of the texture changes.
 * @property {[number, number]} size
 * @property {Span} pixels
 * @property {boolean} isSmooth
 * @property {boolean} repeats
 */
/** @typedef {{ texture: string, clip: number[], vertices: Span, indices: Span, multiplies: boolean }} Batch */

const VERTEX_SHADER = `#version 300 es
uniform vec2 size;
layout(location = 0) in vec2 pos;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
out vec2 at;
out vec4 tint;
void main() {
  gl_Position = vec4(2.0 * pos.x / size.x - 1.0, 1.0 - 2.0 * pos.y / size.y, 0.0, 1.0);
  at = uv;
  tint = color;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
in vec2 at;
in vec4 tint;
out vec4 result;
void main() {
  result = tint * texture(image, at);
}`;

/** A vertex is two floats of position, two of texture coordinates, and four bytes of colour. */
const VERTEX_BYTES = 20;

export class Screen {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    /** @type {Map<string, WebGLTexture>} */
    this.textures = new Map();
    const program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    this.sizeUniform = gl.getUniformLocation(program, "size");
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, VERTEX_BYTES, 0);
    gl.vertexAttribPointer(1, 2, gl.FLOAT, false, VERTEX_BYTES, 8);
    gl.vertexAttribPointer(2, 4, gl.UNSIGNED_BYTE, true, VERTEX_BYTES, 16);
    for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
    gl.enable(gl.BLEND);
  }

  /** Gives the canvas one pixel for each of the screen's, and returns its size. */
  resize() {
    const canvas = /** @type {HTMLCanvasElement} */ (this.gl.canvas);
    const box = canvas.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    return [this.gl.drawingBufferWidth || 1, this.gl.drawingBufferHeight || 1];
  }

  /**
   * @param {Engine} engine
   * @param {Upload} upload
   */
  upload(engine, { texture, corner, size, pixels, isSmooth, repeats }) {
    const { gl } = this;
    const target = gl.TEXTURE_2D;
    const found = this.textures.get(texture) ?? gl.createTexture();
    this.textures.set(texture, found);
    gl.bindTexture(target, found);
    if (corner) gl.texSubImage2D(target, 0, ...corner, ...size, gl.RGBA, gl.UNSIGNED_BYTE, engine.bytes(pixels));
    else gl.texImage2D(target, 0, gl.RGBA8, ...size, 0, gl.RGBA, gl.UNSIGNED_BYTE, engine.bytes(pixels));
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
      gl.texParameteri(target, name, isSmooth ? gl.LINEAR : gl.NEAREST);
    }
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
      gl.texParameteri(target, name, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    }
  }

  /**
   * @param {Engine} engine
   * @param {{ uploads: Upload[], batches: Batch[] }} frame
   */
  draw(engine, { uploads, batches }) {
    const { gl } = this;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    for (const upload of uploads) this.upload(engine, upload);
    gl.viewport(0, 0, width, height);
    gl.uniform2f(this.sizeUniform, width, height);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.enable(gl.SCISSOR_TEST);
    for (const { texture, clip, vertices, indices, multiplies } of batches) {
      gl.scissor(clip[0], height - clip[1] - clip[3], clip[2], clip[3]);
      gl.blendFunc(multiplies ? gl.DST_COLOR : gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      gl.bindTexture(gl.TEXTURE_2D, this.textures.get(texture) ?? null);
      gl.bufferData(gl.ARRAY_BUFFER, engine.bytes(vertices), gl.STREAM_DRAW);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, engine.bytes(indices), gl.STREAM_DRAW);
      gl.drawElements(gl.TRIANGLES, indices[1] / 4, gl.UNSIGNED_INT, 0);
    }
  }
}
