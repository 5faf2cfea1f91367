#if PURPOSE == COLOR
VARYING vec3 position, normal;
#if HAS_UV
VARYING vec2 uv;
#endif
#if SEARED
VARYING float seared;
#endif
#if PROJECTS || BURNT
VARYING vec3 at_rest, rest_normal;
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
layout(location = 4) in vec3 own_rest;
layout(location = 5) in vec3 own_rest_normal;

void main() {
  vec4 placed = model * vec4(own_position, 1.0);
  gl_Position = to_clip * placed;
#if PURPOSE == COLOR
  position = placed.xyz;
  normal = mat3(model) * own_normal;
#if HAS_UV
  uv = own_uv;
#endif
#if SEARED
  seared = own_uv.x;
#endif
#if PROJECTS || BURNT
  at_rest = DEFORMS == 1 ? own_rest : own_position;
  rest_normal = DEFORMS == 1 ? own_rest_normal : own_normal;
#endif
#if PAINTED
  tint = own_tint;
#endif
#elif PURPOSE != SHADOW
  depth = dot(eye - placed.xyz, backwards);
#endif
}

#elif PURPOSE == COLOR
uniform sampler2D image, pattern, normal_map, metal_roughness;
uniform float grid_step;
out vec4 result;

float grid(vec2 place) {
  vec2 width = max(fwidth(place), 1e-6);
  vec2 line = (1.0 - min(abs(fract(place - 0.5) - 0.5) / width, 1.0)) * max(1.0 - 4.0 * width, 0.0);
  return max(line.x, line.y);
}

#if PROJECTS
// Along each of the mesh's axes at rest, so it needs no texture coordinates, and stretches with the tissue.
vec4 projected(sampler2D map) {
  vec3 place = at_rest * repeats, shares = rest_normal * rest_normal;
  shares *= shares;
  shares *= shares;
  shares /= shares.x + shares.y + shares.z + 1e-20;
  return texture(map, place.yz) * shares.x + texture(map, place.zx + 0.37) * shares.y + texture(map, place.xy + 0.71) * shares.z;
}
#endif

#if NORMAL_MAPPED
// The tangents follow from how the texture coordinates change across the pixel.
vec3 mapped(vec3 outward) {
  vec3 across = cross(dFdy(position), outward), down = cross(outward, dFdx(position));
  float side = sign(dot(dFdx(position), across));
  vec3 u = side * (across * dFdx(uv.x) + down * dFdy(uv.x)), v = side * (across * dFdx(uv.y) + down * dFdy(uv.y));
  vec3 lean = 2.0 * texture(normal_map, uv).xyz - 1.0;
  return normalize(lean.x * u / (length(u) + 1e-30) + lean.y * v / (length(v) + 1e-30) + lean.z * outward);
}
#endif

void main() {
  vec3 paint = diffuse, outward = normalize(gl_FrontFacing ? normal : -normal);
#if TEXTURED && HAS_UV
  paint *= texture(image, uv).rgb;
#elif TEXTURED
  paint *= projected(image).rgb;
#endif
#if PAINTED
  paint *= tint;
#endif
#if GRID
  vec2 place = (from_world * vec4(position, 1.0)).xy / grid_step;
  paint *= 1.0 - max(0.07 * grid(place), 0.17 * grid(place / 10.0));
#endif
#if BURNT
  float heat = heat_at(at_rest);
#if SEARED
  heat = max(heat, 0.6 * seared * seared);
#endif
#endif
#if PBR
  vec3 bumpy = outward;
  vec2 factors = vec2(metallic, roughness);
#if NORMAL_MAPPED
  outward = bumpy = mapped(outward);
#endif
#if ROUGHNESS_MAPPED
  factors *= texture(metal_roughness, uv).bg;
#endif
#if PATTERNED
  vec4 marks = projected(pattern) - vec4(0.0, 0.5, 0.5, 0.5);
  paint *= 1.0 + mottling * marks.y * vec3(0.4, 0.75, 0.7);
  paint = mix(paint, vessel_color, vessels * marks.x);
  vec3 lean = bumps * vec3(marks.zw, 0.7 * (marks.z - marks.w));
  bumpy = normalize(bumpy + 3.4 * (lean - outward * dot(lean, outward)));
#if BURNT
  heat *= 1.0 + 1.1 * marks.y + 0.5 * marks.z;
#endif
#endif
#if BURNT
  paint = burnt(paint, heat);
#endif
  result = vec4(shade_pbr(position, outward, bumpy, paint, factors.x, factors.y), finish.z);
#else
#if BURNT
  paint = burnt(paint, heat);
#endif
  result = vec4(shade(position, outward, paint), finish.z);
#endif
#if GRID
  result.rgb = mix(result.rgb, HORIZON, smoothstep(0.15, 1.0, distance(position, eye) / min(far, 120.0 * grid_step)));
#endif
}

#elif PURPOSE != SHADOW
uniform float item;
out vec4 result;

void main() {
  gl_FragDepth = sort_key(vec4(1.0), depth);
  result = PURPOSE == LABEL ? vec4(diffuse, 1.0) : vec4(depth, number, 0.0, 0.0);
#if PURPOSE == TRIANGLES
  result.zw = vec2(item, float(gl_PrimitiveID));
#endif
}

#else
void main() {}
#endif
