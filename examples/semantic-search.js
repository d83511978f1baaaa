// Semantic search: texts become vectors, and a query finds the nearest. The tiny "model" here knows only a few topics.
// Replace `embed` with a real model's, and DIM with its size.
import { createServer } from 'respite';

const TOPICS = [
  ['cat', 'kitten', 'dog', 'puppy', 'pet', 'vet'],
  ['bread', 'soup', 'bake', 'dinner', 'recipe', 'hungry'],
  ['train', 'flight', 'hotel', 'trip', 'holiday', 'abroad'],
];

function embed(text) {
  const counts = TOPICS.map((words) => 0.1 + words.filter((word) => text.toLowerCase().includes(word)).length);
  return Buffer.from(Float32Array.from(counts).buffer);
}

const redis = await createServer();
const vectorField = [
  'embedding',
  'VECTOR',
  'HNSW',
  6,
  'TYPE',
  'FLOAT32',
  'DIM',
  TOPICS.length,
  'DISTANCE_METRIC',
  'COSINE',
];
await redis.call('FT.CREATE', 'notes', 'PREFIX', 1, 'note:', 'SCHEMA', 'text', 'TEXT', ...vectorField);

const notes = ['Take the kitten to the vet', 'Bake bread for dinner', 'Book a hotel and a train', 'A hotel for dogs'];
for (const [id, text] of notes.entries())
  await redis.call('HSET', `note:${id}`, 'text', text, 'embedding', embed(text));

async function nearest(question, filter = '*') {
  const query = `(${filter})=>[KNN 1 @embedding $vector]`;
  const options = ['RETURN', 1, 'text', 'PARAMS', 2, 'vector', embed(question), 'DIALECT', 2];
  const [, , [, text]] = await redis.call('FT.SEARCH', 'notes', query, ...options);
  return text;
}

console.log(await nearest('I am hungry')); // Bake bread for dinner
console.log(await nearest('Who minds my puppy?', '@text:hotel')); // A hotel for dogs

await redis.close();
