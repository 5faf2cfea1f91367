// A rough surface by GGX, as in glTF. Tissue adds a wet film over it, and light that bleeds through.
#if PBR && !defined(VERTEX)
uniform vec4 substance[3];
#define metallic substance[0].x
#define roughness substance[0].y
#define wetness substance[0].z
#define translucency substance[0].w
#define vessels substance[1].x
#define mottling substance[1].y
#define bumps substance[1].z
#define repeats substance[1].w  // of the pattern, in a unit of the mesh
#define vessel_color substance[2].rgb

// The reflected share of the light, times the cosine and pi. `width` is the square of the roughness.
float ggx(float width, float lit, float facing, float aligned) {
  float squared = width * width, spread = aligned * aligned * (squared - 1.0) + 1.0;
  return 0.5 * squared * lit / (spread * spread * mix(2.0 * lit * facing, lit + facing, width) + 1e-9);
}

// What a surface of this roughness mirrors in a direction.
vec3 mirrored(vec3 position, vec3 way, float rough) {
#if HEADLIGHT
  vec3 surroundings = mix(bounce, vec3(dot(bounce, vec3(0.4))), 0.6);  // their highlights are white
  return surroundings * reach(position) * (0.3 + 2.6 * smoothstep(-0.6, 1.0, dot(way, light_direction[0]) + 0.6 * way.z));
#else
  float blur = 0.05 + rough, sky = smoothstep(-blur, blur, way.z);
  float window = smoothstep(0.6 - blur, 0.75 + blur, abs(dot(way, vec3(0.62, 0.5, 0.6))));
  return mix(vec3(0.1, 0.1, 0.11), vec3(0.55, 0.6, 0.68), sky) + 0.7 * window;
#endif
}

vec3 shade_pbr(vec3 position, vec3 smooth_normal, vec3 normal, vec3 paint, float metal, float rough) {
  vec3 albedo = paint * paint, towards_eye = normalize(eye - position);
  vec3 scattering = albedo * (1.0 - metal), mirroring = mix(vec3(0.04), albedo, metal);
  float facing = max(dot(normal, towards_eye), 0.02), grazing = 1.0 - abs(dot(smooth_normal, towards_eye)), fifth = grazing * grazing;
  fifth *= fifth * grazing;
  vec3 color = scattering * ambient(position, smooth_normal, facing);
  color += gloss_left * mirrored(position, reflect(-towards_eye, smooth_normal), rough) * mix(mirroring, vec3(1.0), 0.4 * fifth * (1.0 - rough));
  for (int index = 0; index < LIGHTS; index++) {
    vec3 ray;
    float shadow, strength = lamp(index, position, smooth_normal, ray, shadow);
    float lit = max(dot(normal, ray), 0.0), aligned = max(dot(normal, normalize(ray + towards_eye)), 0.0);
    float soft = dot(normalize(mix(normal, smooth_normal, 0.78 + 0.2 * translucency)), ray), direct = shadow * max(soft, 0.0);
    float bled = translucency * max(0.45 + 0.55 * soft - direct, 0.0);
    vec3 gloss = mirroring * ggx(max(rough * rough, 0.02), lit, facing, aligned);
    gloss += 0.03 * wetness * ggx(0.03, lit, facing, aligned);
    color += strength * LAMP_COLOR * (scattering * (direct + bled * vec3(0.75, 0.25, 0.16)) + gloss_left * shadow * gloss);
  }
  return developed(color + emission * emission, grazing);
}
#endif
