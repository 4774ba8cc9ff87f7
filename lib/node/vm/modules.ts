export async function namespaceFrom(answer: unknown) {
  return (await answer) as Record<string, unknown>;
}
