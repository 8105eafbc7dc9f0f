import { startStandIns, USUAL_PORT } from './server.js';

const { port } = await startStandIns(USUAL_PORT, console.log);
console.log(`The stand-in shop and model are listening on http://127.0.0.1:${port}. In another terminal, run:

  OPENAI_API_KEY=unused npx realm-replay record flow/
`);
