// Burnt tissue. `heat` is about a third at a spot's radius, and 0.44 where it has only just been sealed.
#if PURPOSE == COLOR && BURNT && !defined(VERTEX)
uniform sampler3D scorch;
uniform vec3 scorch_low, scorch_size;

float heat_at(vec3 place) { return textureLod(scorch, (place - scorch_low) / scorch_size, 0.0).r; }

vec3 burnt(vec3 paint, float heat) {
  float browned = smoothstep(0.22, 0.44, heat);
  gloss_left = 1.0 - 0.4 * smoothstep(0.0, 0.2, heat) - 0.59 * browned;
  paint = mix(paint, vec3(0.8, 0.73, 0.64), 0.75 * smoothstep(0.0, 0.26, heat));
  paint = mix(paint, vec3(0.42, 0.26, 0.13), browned);
  return mix(paint, vec3(0.1, 0.075, 0.06), smoothstep(0.42, 0.72, heat));
}
#endif
