// Blur along the rows; or, in the last pass, along the columns, and then all that happens on the sensor.
#ifndef VERTEX
uniform sampler2D image;
uniform float blur;
uniform vec4 circle;  // its centre, the radius at which vignetting is whole, and that of the mask
uniform vec3 response;  // gain, vignetting, noise
uniform int seed;
out vec4 result;

// Three bell-shaped numbers of unit variance, each the sum of three bytes of a hash.
vec3 noise() {
  uvec3 bits = uvec3(uvec2(gl_FragCoord.xy), uint(seed)) * 1664525u + 1013904223u;
  for (int round = 0; round < 2; round++) {
    bits.x += bits.y * bits.z;
    bits.y += bits.z * bits.x;
    bits.z += bits.x * bits.y;
    bits ^= bits >> 16u;
  }
  return (vec3((bits >> 8u & 255u) + (bits >> 16u & 255u) + (bits >> 24u)) - 382.5) / 128.0;
}

void main() {
  vec4 total = vec4(0.0);
  float weights = 0.0;
  for (int tap = -TAPS; tap <= TAPS; tap++) {
    ivec2 at = ivec2(gl_FragCoord.xy) + (IS_LAST == 1 ? ivec2(0, tap) : ivec2(tap, 0));
    vec4 color = texelFetch(image, clamp(at, ivec2(0), textureSize(image, 0) - 1), 0);
    float weight = tap == 0 ? 1.0 : exp(-0.5 * float(tap * tap) / (blur * blur));
    total += (CUT_OUT == 1 ? color : color * color) * weight;  // a cut-out's colours must fade as its opacity does
    weights += weight;
  }
  result = CUT_OUT == 1 ? total / weights : vec4(sqrt(total.rgb / weights), 1.0);
#if IS_LAST
  float radius = distance(gl_FragCoord.xy, circle.xy), share = min(radius / circle.z, 1.0);
  result.rgb *= sqrt(response.x * (1.0 - response.y * share * share));
#if NOISY
  result.rgb += result.a * response.z * noise();  // shot noise grows as the root of the light, as these colours do
#endif
  float shown = clamp(circle.w - radius, 0.0, 1.0);
  result *= vec4(vec3(shown), CUT_OUT == 1 ? shown : 1.0);
#endif
}
#endif
