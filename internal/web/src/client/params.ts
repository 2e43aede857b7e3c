/** A parameter of an operation, its value written as JSON. */
export interface Param {
  name: string;
  value: string;
}

/** Spells out characters that would hide or reorder what an approver reads. */
export function reveal(text: string): string {
  return text.replace(/(?![\n ])[\p{Cc}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, (hidden) =>
    hidden.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/**
 * Reads `params` from the JSON text of an operation. JSON.parse would round long numbers and
 * reorder numeric keys, and people must approve exactly what will run.
 */
export function exactParams(operation: string): Param[] {
  const params: Param[] = [];
  let depth = 0;
  let field = "";
  let previous = "";
  let param: Param | undefined;
  for (const [token] of operation.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s"{}[\],:]+/g)) {
    if (token === "}" || token === "]") depth--;
    if (depth === 1 && token === ":") field = JSON.parse(previous);
    if (field === "params" && depth >= 2) {
      const text = token[0] === '"' ? reveal(JSON.stringify(JSON.parse(token))) : token;
      if (!param) {
        param = { name: text.slice(1, -1), value: "" };
        params.push(param);
      } else if (token !== "," && token !== ":") {
        param.value += text;
      } else if (depth > 2) {
        param.value += `${token} `;
      } else if (token === ",") {
        param = undefined;
      }
    }
    if (token === "{" || token === "[") depth++;
    previous = token;
  }
  return params;
}
