VARYING vec4 ray;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
uniform mat4 from_clip;

void main() {
  gl_Position = vec4(corner, 1.0, 1.0);
  ray = from_clip * vec4(corner, 0.0, 1.0);
  gl_ClipDistance[0] = TEXTURED == 1 ? 1.0 : ray.z;  // below the horizon, the background is already right
}

#else
uniform samplerCube image;
out vec4 result;

void main() {
#if TEXTURED
  result = vec4(texture(image, ray.xzy).rgb, 1.0);
#else
  result = vec4(mix(HORIZON, vec3(0.68, 0.77, 0.89), smoothstep(0.0, 0.6, normalize(ray.xyz).z)), 1.0);
#endif
}
#endif
