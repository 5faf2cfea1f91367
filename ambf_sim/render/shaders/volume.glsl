// The back faces of the volume's box are drawn, and each ray is followed to the first voxel that is dense enough.
VARYING vec3 behind;

#ifdef VERTEX
layout(location = 0) in vec3 own_position;

void main() {
  behind = own_position;
  gl_Position = to_clip * model * vec4(own_position, 1.0);
  gl_Position.z = min(gl_Position.z, 0.9999 * gl_Position.w);
}

#else
uniform sampler3D image;
uniform vec3 march;  // the density of the surface, steps across the box, opacity
out vec4 result;

float density(vec3 place) { return textureLod(image, place + 0.5, 0.0).a; }

// The colour of the voxel that adds most to the density here. A blend of two would be the label of neither.
vec3 nearest_matter(vec3 place) {
  ivec3 size = textureSize(image, 0);
  vec3 among = (place + 0.5) * vec3(size) - 0.5;
  vec4 best = vec4(0.0);
  for (int corner = 0; corner < 8; corner++) {
    ivec3 index = ivec3(floor(among)) + ivec3(corner & 1, corner >> 1 & 1, corner >> 2);
    vec3 nearness = 1.0 - abs(among - vec3(index));
    vec4 voxel = texelFetch(image, clamp(index, ivec3(0), size - 1), 0);
    voxel.a *= nearness.x * nearness.y * nearness.z;
    if (voxel.a > best.a) best = voxel;
  }
  return best.rgb;
}

void main() {
  vec3 start = (from_world * vec4(eye, 1.0)).xyz;
#if ORTHOGRAPHIC
  start = behind + mat3(from_world) * backwards * dot(eye - (model * vec4(behind, 1.0)).xyz, backwards);
#endif
  vec3 ray = normalize(behind - start), entries = (-0.5 * sign(ray) - start) / (ray + 1e-12);
  float along = max(max(entries.x, entries.y), max(entries.z, 0.0)), end = distance(behind, start);
  ivec3 size = textureSize(image, 0);
  float least_steps = PURPOSE == GEOMETRY || PURPOSE == LABEL ? float(max(size.x, max(size.y, size.z)) + 1) : 0.0;
  float stride = 1.0 / max(march.y, least_steps), threshold = max(march.x, 0.002);
  while (along < end && density(start + ray * along) < threshold) along += stride;
  if (along >= end) discard;
  for (int halving = 0; halving < 6; halving++) {
    stride *= 0.5;
    if (density(start + ray * (along - stride)) >= threshold) along -= stride;
  }
  vec3 place = start + ray * along, position = (model * vec4(place, 1.0)).xyz;
  vec4 clip = to_clip * vec4(position, 1.0);
  vec2 measures = vec2(dot(eye - position, backwards), number);
  gl_FragDepth = sort_key(clip, measures.x);
#if PURPOSE == COLOR
  vec3 voxel = 1.5 / vec3(size), slope;
  for (int axis = 0; axis < 3; axis++) {
    vec3 offset = vec3(0.0);
    offset[axis] = voxel[axis];
    slope[axis] = (density(place - offset) - density(place + offset)) / voxel[axis];
  }
  vec3 inside = place - normalize(slope + 1e-9) * voxel * 0.7;
  vec3 normal = normalize(transpose(mat3(from_world)) * slope + 1e-9);
  result = vec4(shade(position, normal, diffuse * textureLod(image, inside + 0.5, 0.0).rgb), march.z);
#elif PURPOSE == LABEL
  result = vec4(nearest_matter(place), 1.0);
#else
  result = vec4(measures, 0.0, 0.0);
#endif
}
#endif
