// An OAuth 2 provider and its API, as RFC 6749 and RFC 7636 describe them: codes work once, and refresh tokens rotate.
import { createHash } from 'node:crypto';
import { startUpstream } from '../support/upstream.js';

export const CLIENT = { ACME_CLIENT_ID: 'acme-client', ACME_CLIENT_SECRET: 'acme-client-secret' };

export async function startProvider({ lifeSecs = 3600 } = {}) {
  const codes = new Map<string, URLSearchParams>();
  const state = { issued: 0, refreshes: 0, access: new Set<string>(), refresh: new Set<string>(), consents: true };
  const upstream = await startUpstream(({ path, query, body, headers }, response) => {
    const refuse = (status: number, error: string) => {
      response.statusCode = status;
      return { error };
    };
    if (path === '/authorize') {
      const code = `code-${codes.size}`;
      codes.set(code, query);
      const back = new URL(query.get('redirect_uri') as string);
      back.search = `state=${query.get('state')}&${state.consents ? `code=${code}` : 'error=access_denied'}`;
      return response.writeHead(302, { location: back.href }).end();
    }
    if (path !== '/token') {
      const token = headers.authorization?.replace('Bearer ', '') ?? '';
      return state.access.has(token)
        ? { owner: Number(token.split('-')[1]), echo: token }
        : refuse(401, 'invalid_token');
    }
    const form = new URLSearchParams(body);
    if (form.get('client_secret') !== CLIENT.ACME_CLIENT_SECRET) return refuse(401, 'invalid_client');
    if (form.get('grant_type') === 'refresh_token') {
      state.refreshes++;
      if (!state.refresh.delete(form.get('refresh_token') as string)) return refuse(400, 'invalid_grant');
    } else {
      const asked = codes.get(form.get('code') as string);
      codes.set(form.get('code') as string, new URLSearchParams());
      const challenge = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      if (asked?.get('code_challenge') !== challenge || asked.get('redirect_uri') !== form.get('redirect_uri'))
        return refuse(400, 'invalid_grant');
    }
    const [access_token, refresh_token] = [`access-${++state.issued}-secret`, `refresh-${state.issued}-secret`];
    state.access.add(access_token);
    state.refresh.add(refresh_token);
    return { access_token, refresh_token, expires_in: lifeSecs };
  });
  const { origin } = upstream;
  const oauth2 = { authorize_url: `${origin}/authorize`, token_url: `${origin}/token`, scope: 'read write' };
  const agent = {
    services: { acme: { title: 'Acme', base_url: origin, oauth2 } },
    http_tools: {
      me: { endpoint: '/me', acme_token: true },
      change: { endpoint: '/me', method: 'POST', acme_token: true, approval: 'writes' },
    },
  };
  return { ...upstream, state, agent };
}
