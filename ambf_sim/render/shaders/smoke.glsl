// The puffs along each ray, added up in a small picture; or, in the last pass, the share of that before each surface.
#ifndef VERTEX
uniform mat4 from_clip;
uniform vec3 size;
uniform float scale;  // the cautery's radius, which is the small picture's unit of depth
out vec4 result;

vec3 point_at(float clip_depth) {
  vec4 point = from_clip * vec4(2.0 * gl_FragCoord.xy / size.xy - 1.0, clip_depth, 1.0);
  return point.xyz / point.w;
}

float depth_of(vec3 point) { return dot(eye - point, backwards) / scale; }

#if IS_LAST
uniform sampler2D image, depths;

void main() {
  vec4 haze = textureLod(image, gl_FragCoord.xy / size.xy, 0.0);
  float surface = depth_of(point_at(2.0 * texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r - 1.0));
  vec3 mean = haze.yzw / max(haze.x, 1e-4);
  float share = clamp(0.5 + (surface - mean.x) / (3.5 * mean.y + 1e-3), 0.0, 1.0);
  result = vec4(mean.z * vec3(0.88, 0.87, 0.88), 1.0 - exp(-haze.x * share));
}

#else
uniform vec4 puffs[32];
uniform float densities[32], time, lit_at;
uniform int count;

float wisps(vec3 place) {
  place += 0.9 * sin(1.3 * place.yzx + 0.7 * time);
  place += 0.4 * sin(2.9 * place.zxy - 1.1 * time);
  return smoothstep(-1.2, 1.2, dot(sin(1.5 * place), cos(1.1 * place.yzx)));
}

void main() {
  vec3 start = point_at(-1.0), way = normalize(point_at(0.9) - start), sums = vec3(0.0);
  for (int index = 0; index < count; index++) {
    vec3 offset = puffs[index].xyz - start;
    float width = puffs[index].w, along = dot(offset, way), aside = (dot(offset, offset) - along * along) / (width * width);
    float bell = max(1.0 - aside / 6.25, 0.0), ahead = clamp(0.5 + along / (3.5 * width), 0.0, 1.0);
    along = max(along, 0.0);
    sums += densities[index] * bell * bell * bell * ahead * vec3(1.0, along, along * along + width * width);
  }
  float middle = sums.y / max(sums.x, 1e-9), spread = sqrt(max(sums.z / max(sums.x, 1e-9) - middle * middle, 0.0));
  vec3 place = start + middle * way;
  float thickness = sums.x * (0.45 + 1.1 * wisps((place / scale - vec3(0.0, 0.0, 6.0 * time)) / 4.5));
  float lit = lit_at > 0.0 ? min(inversesqrt(0.6 + 0.6 * middle * middle / (lit_at * lit_at)), 1.0) : 0.9;
  result = min(thickness * vec4(1.0, depth_of(place), -spread * dot(way, backwards) / scale, lit), 6e4);
}
#endif
#endif
