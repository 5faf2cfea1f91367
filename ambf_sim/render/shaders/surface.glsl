#if PURPOSE == COLOR
VARYING vec3 position, normal;
#if TEXTURED
VARYING vec2 uv;
#endif
#if PAINTED
VARYING vec3 tint;
#endif
#elif PURPOSE != SHADOW
VARYING float depth;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 own_position;
layout(location = 1) in vec3 own_normal;
layout(location = 2) in vec2 own_uv;
layout(location = 3) in vec3 own_tint;

void main() {
  vec4 placed = model * vec4(own_position, 1.0);
  gl_Position = to_clip * placed;
#if PURPOSE == COLOR
  position = placed.xyz;
  normal = mat3(model) * own_normal;
#if TEXTURED
  uv = own_uv;
#endif
#if PAINTED
  tint = own_tint;
#endif
#elif PURPOSE != SHADOW
  depth = dot(eye - placed.xyz, backwards);
#endif
}

#elif PURPOSE == COLOR
uniform sampler2D image;
uniform float grid_step;
out vec4 result;

float grid(vec2 place) {
  vec2 width = max(fwidth(place), 1e-6);
  vec2 line = (1.0 - min(abs(fract(place - 0.5) - 0.5) / width, 1.0)) * max(1.0 - 4.0 * width, 0.0);
  return max(line.x, line.y);
}

void main() {
  vec3 paint = diffuse;
#if TEXTURED
  paint *= texture(image, uv).rgb;
#endif
#if PAINTED
  paint *= tint;
#endif
#if GRID
  vec2 place = (from_world * vec4(position, 1.0)).xy / grid_step;
  paint *= 1.0 - max(0.07 * grid(place), 0.17 * grid(place / 10.0));
#endif
  result = vec4(shade(position, normalize(gl_FrontFacing ? normal : -normal), paint), finish.z);
#if GRID
  result.rgb = mix(result.rgb, HORIZON, smoothstep(0.15, 1.0, distance(position, eye) / min(far, 120.0 * grid_step)));
#endif
}

#elif PURPOSE != SHADOW
out vec4 result;

void main() {
  gl_FragDepth = sort_key(vec4(1.0), depth);
  result = PURPOSE == LABEL ? vec4(diffuse, 1.0) : vec4(depth, number, 0.0, 0.0);
}

#else
void main() {}
#endif
