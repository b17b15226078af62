// Answers in the API server's manner, for servers that stand in for it.
export const reply = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const refuse = (response, code, message, headers = {}) =>
  reply(response, { kind: 'Status', status: 'Failure', code, message }, code, headers);
