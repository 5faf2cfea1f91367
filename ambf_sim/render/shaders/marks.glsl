// Points and lines, unlit.
VARYING vec3 tint;
uniform float point_size;

#ifdef VERTEX
layout(location = 0) in vec3 own_position;
layout(location = 1) in vec3 own_tint;

void main() {
  tint = own_tint;
  gl_Position = to_clip * vec4(own_position, 1.0);
  gl_Position.z -= 2e-3 * (gl_Position.w - gl_Position.z);  // in front of the surface that they lie on
  gl_PointSize = point_size;
}

#else
out vec4 result;

void main() {
  float rim = point_size > 2.0 ? 4.0 * dot(gl_PointCoord - 0.5, gl_PointCoord - 0.5) : 0.0;
  if (rim > 1.0) discard;
  result = vec4(tint * (1.0 - 0.3 * rim), 1.0);
}
#endif
