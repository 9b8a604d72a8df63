export { changeQuestionText as deleteQuestionText } from './changeQuestion.js';
