// Anti-aliasing after the fact: where brightness changes sharply, blend along the edge.
#ifndef VERTEX
uniform sampler2D image;
out vec4 result;

vec4 at(int x, int y) {
  return texelFetch(image, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(image, 0) - 1), 0);
}

void main() {
  vec4 centre = at(0, 0), across = at(-1, 0) + at(1, 0) - 2.0 * centre, up = at(0, -1) + at(0, 1) - 2.0 * centre;
  float contrast = length(across) + length(up);
  result = centre + (across + up) * 0.125 * smoothstep(0.05, 0.25, contrast);
}
#endif
