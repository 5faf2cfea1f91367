// A particle, on a square that faces the eye. As GEOMETRY it gives its ellipsoid's depth; as COLOR it adds its pigment.
uniform vec3 right, up;
uniform float size, is_flat;
flat VARYING vec4 tint;
flat VARYING vec2 own;  // the depth of its centre, and its number
VARYING vec3 start, ray;  // in its unit ball. The ray gains a metre of depth

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 centre;
layout(location = 2) in vec4 own_tint;
layout(location = 3) in mat3 axes;  // each over its squared length

float extent(vec3 way) {
  vec3 squares = vec3(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
  return length(way * axes / squares);
}

void main() {
  tint = own_tint;
  own = vec2(dot(eye - centre.xyz, backwards), centre.w);
  vec3 sight = mix((centre.xyz - eye) / max(own.x, 1e-9), -backwards, is_flat);
  vec2 reach = vec2(extent(right + backwards * dot(sight, right)), extent(up + backwards * dot(sight, up)));
  vec3 offset = (right * corner.x * reach.x + up * corner.y * reach.y) * (PURPOSE == COLOR ? 1.15 : 1.03);
  start = offset * axes;
  ray = mix((centre.xyz + offset - eye) / max(own.x, 1e-9), -backwards, is_flat) * axes;
  gl_Position = to_clip * vec4(centre.xyz + offset, 1.0);
}

#else
uniform sampler2D depths;
out vec4 result;

void main() {
  float squared = dot(ray, ray), along = dot(start, ray) / squared;
  float miss = dot(start, start) - along * along * squared;
#if PURPOSE == GEOMETRY
  if (miss > 1.0) discard;
  float depth = max(own.x - along - sqrt((1.0 - miss) / squared), 1e-6);
  gl_FragDepth = depth / (depth + 100.0 * size);
  result = vec4(depth, own.y, 0.0, 0.0);
#else
  // What lies deep counts for less, so that an opaque surface has its own colour.
  float under = max(own.x - texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r, 0.0) / size;
  float cover = max(1.0 - 0.75 * miss, 0.0), absorbing = tint.a / (1.05 - tint.a);
  float weight = cover * cover * (absorbing + 1e-3) * (0.15 + 1.5 / (1.0 + under * under));
  result = vec4(tint.rgb * weight, weight);
#endif
}
#endif
