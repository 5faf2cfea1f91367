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
layout(location = 0) out vec4 result;
layout(location = 1) out vec2 measures;

float density(vec3 place) { return textureLod(image, place + 0.5, 0.0).a; }

void main() {
  vec3 start = (from_world * vec4(eye, 1.0)).xyz;
#if ORTHOGRAPHIC
  start = behind + mat3(from_world) * backwards * dot(eye - (model * vec4(behind, 1.0)).xyz, backwards);
#endif
  vec3 ray = normalize(behind - start), entries = (-0.5 * sign(ray) - start) / (ray + 1e-12);
  float along = max(max(entries.x, entries.y), max(entries.z, 0.0)), end = distance(behind, start);
  float stride = 1.0 / march.y, threshold = max(march.x, 0.002);
  while (along < end && density(start + ray * along) < threshold) along += stride;
  if (along >= end) discard;
  for (int halving = 0; halving < 6; halving++) {
    stride *= 0.5;
    if (density(start + ray * (along - stride)) >= threshold) along -= stride;
  }
  vec3 place = start + ray * along, position = (model * vec4(place, 1.0)).xyz;
  vec4 clip = to_clip * vec4(position, 1.0);
  gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
  measures = vec2(dot(eye - position, backwards), number);
#if PURPOSE == COLOR
  vec3 voxel = 1.5 / vec3(textureSize(image, 0)), slope;
  for (int axis = 0; axis < 3; axis++) {
    vec3 offset = vec3(0.0);
    offset[axis] = voxel[axis];
    slope[axis] = (density(place - offset) - density(place + offset)) / voxel[axis];
  }
  vec3 inside = place - normalize(slope + 1e-9) * voxel * 0.7;
  vec3 normal = normalize(transpose(mat3(from_world)) * slope + 1e-9);
  result = vec4(shade(position, normal, diffuse * textureLod(image, inside + 0.5, 0.0).rgb), march.z);
#else
  result = vec4(measures, 0.0, 0.0);
#endif
}
#endif
