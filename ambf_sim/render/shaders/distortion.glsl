// A region of a distorted picture, from an ideal one.
#ifndef VERTEX
uniform sampler2D image, places;
uniform vec3 corner, aberration;
out vec4 result;

vec4 seen(vec4 place, float factor) {
  vec2 at = (place.xy + (factor - 1.0) * place.zw) / vec2(textureSize(image, 0));
  return textureLod(image, vec2(at.x, 1.0 - at.y), 0.0);
}

void main() {
  vec4 place = texelFetch(places, ivec2(gl_FragCoord.x - corner.x, corner.y - gl_FragCoord.y), 0);
  result = seen(place, aberration.g);
#if ABERRATES
  result.rb = vec2(seen(place, aberration.r).r, seen(place, aberration.b).b);
#endif
  if (place.x < 0.0) result = vec4(0.0, 0.0, 0.0, CUT_OUT == 1 ? 0.0 : 1.0);
}
#endif
