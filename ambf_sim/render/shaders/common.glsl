// Colours are squared on the way in and rooted on the way out, which is near enough to sRGB and much cheaper.
#define COLOR 0
#define GEOMETRY 1
#define SHADOW 2
#define LABEL 3
#define TRIANGLES 4
#ifndef PURPOSE
#define PURPOSE COLOR
#endif
#ifndef LIGHTS
#define LIGHTS 0
#endif
#ifndef HEADLIGHT
#define HEADLIGHT 0
#endif
#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

uniform mat4 to_clip, model, from_world;
uniform vec3 eye, backwards;
uniform float far;
uniform vec4 traits[4];
#define diffuse traits[0].rgb
#define number traits[0].a
#define specular traits[1].rgb
#define highlight traits[1].a
#define emission traits[2].rgb
#define stray traits[2].a  // how far a simplified surface may be from the true one
#define finish traits[3]  // ambient share, shininess, opacity
const vec3 HORIZON = HEADLIGHT == 1 ? vec3(0.0) : vec3(0.93, 0.945, 0.965);

#ifndef VERTEX
float gloss_left = 1.0;  // a burn dulls a surface

// What goes in the depth buffer. The projected depth cannot tell a far needle from the table under it, so measured
// pictures hold the depth itself.
float sort_key(vec4 clip, float depth) {
  return PURPOSE != COLOR && PURPOSE != SHADOW ? depth / far : 0.5 + 0.5 * clip.z / clip.w;
}
#endif

#if LIGHTS > 0 && !defined(VERTEX)
uniform vec3 light_position[LIGHTS], light_direction[LIGHTS], light_cone[LIGHTS], light_attenuation[LIGHTS];

#if SHADOWS > 0
uniform mat4 to_shadow[SHADOWS];
uniform vec3 shadow_texel[SHADOWS];  // its size in the map, and in radians
uniform sampler2DShadow shadow0, shadow1;

float lit_share(sampler2DShadow map, int light, vec3 position, vec3 normal, float distance) {
  vec3 lifted = position + normal * (stray + distance * shadow_texel[light].y * (SOFT == 1 ? 3.0 : 1.7));
  vec4 clip = to_shadow[light] * vec4(lifted, 1.0);
  vec3 place = clip.xyz / clip.w;
  if (clip.w <= 0.0 || place.xy != clamp(place.xy, 0.0, 1.0)) return 1.0;
  place.z = min(place.z, 0.99999);
#if SOFT
  float total = 0.0;
  for (int tap = 0; tap < 12; tap++) {
    float turn = 2.39996 * float(tap), reach = 2.5 * sqrt((float(tap) + 0.5) / 12.0) * shadow_texel[light].x;
    total += textureLod(map, place + vec3(cos(turn), sin(turn), 0.0) * reach, 0.0);
  }
  return total / 12.0;
#elif HEADLIGHT
  vec3 aside = vec3(0.5, 0.5, 0.0) * shadow_texel[light].x;
  return (textureLod(map, place + aside, 0.0) + textureLod(map, place - aside, 0.0)) / 2.0;
#else
  return textureLod(map, place, 0.0);
#endif
}
#endif

// Stands in for pow(x, power), which a software renderer pays dearly for.
float falloff(float x, float power) { return x / (power - power * x + x); }

const vec3 LAMP_COLOR = vec3(1.0, 0.975, 0.93);

// A light's strength at a place, before `shadow`. `ray` leads to it.
float lamp(int index, vec3 position, vec3 normal, out vec3 ray, out float shadow) {
  vec3 cone = light_cone[index];
  ray = light_position[index] - position;
  float distance = length(ray);
  ray /= distance;
  float aim = -dot(ray, light_direction[index]);
  float strength = cone.z * smoothstep(cone.x, mix(cone.x, 1.0, 0.25), aim) * falloff(max(aim, 0.05), cone.y);
  shadow = 1.0;
#if SHADOWS > 0
  if (index == 0) shadow = lit_share(shadow0, 0, position, normal, distance);
#endif
#if SHADOWS > 1
  if (index == 1) shadow = lit_share(shadow1, 1, position, normal, distance);
#endif
  return strength / max(dot(light_attenuation[index], vec3(1.0, distance, distance * distance)), 0.05);
}

#if HEADLIGHT
uniform vec3 bounce;

float reach(vec3 position) {
  vec3 ray = light_position[0] - position;
  return 1.0 / (0.5 + 0.5 * light_attenuation[0].z * dot(ray, ray));
}
#endif

vec3 ambient(vec3 position, vec3 normal, float facing) {
#if HEADLIGHT
  return bounce * reach(position);
#else
  vec3 surroundings = mix(vec3(0.17, 0.155, 0.14), vec3(0.34, 0.365, 0.41), 0.5 + 0.5 * normal.z);
  return surroundings * (0.75 + 0.3 * finish.x) + 0.2 * facing;
#endif
}

vec3 developed(vec3 color, float grazing) {
  color = mix(color, vec3(0.1, 0.45, 1.0), highlight * (0.18 + 0.6 * grazing * grazing));
  vec3 excess = max(color - 0.6, 0.0);  // highlights roll off, and keep their detail
  return sqrt(color - excess + excess / (1.0 + 2.5 * excess));
}

vec3 shade(vec3 position, vec3 normal, vec3 paint) {
  vec3 albedo = paint * paint, towards_eye = normalize(eye - position);
  float facing = max(dot(normal, towards_eye), 0.0), grazing = 1.0 - facing, gloss = 0.0;
  vec3 light = ambient(position, normal, facing);
  for (int index = 0; index < LIGHTS; index++) {
    vec3 ray;
    float shadow, strength = lamp(index, position, normal, ray, shadow);
    strength *= shadow * max(dot(normal, ray), 0.0);
    float spot = falloff(max(dot(normal, normalize(ray + towards_eye)), 0.0), finish.y);
    light += strength * LAMP_COLOR;
    gloss += strength * spot * spot;
  }
  float sheen = HEADLIGHT == 1 ? 0.0 : 0.012 + 0.16 * grazing * grazing * grazing * grazing;
  vec3 color = albedo * light + gloss_left * specular * (0.32 * gloss + sheen * (0.6 + 0.4 * normal.z)) + emission * emission;
  return developed(color, grazing);
}
#endif
