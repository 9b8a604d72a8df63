// A stand-in is a place in these lists, so any change to one changes every team's masked data.

const list = (words: string): string[] => words.trim().split(/\s+/);

export const FIRST_NAMES = list(`
  Aaron Abby Adam Adele Adrian Aiko Aisha Alan Alba Alec Alice Amara Amir Amos Andre Anika Anton April Arjun Astrid
  Basil Bella Ben Bianca Blake Boris Brenda Bruno Caleb Camila Carl Carmen Cedric Celia Chen Chloe Clara Colin Cora Cyrus
  Daisy Damon Dana Dario Delia Denis Diego Dina Dora Dylan Edgar Edith Elena Eli Elsa Emil Enzo Erin Esme Ethan
  Fabian Faith Farah Felix Fern Finn Flora Frank Freya Gavin Gemma Gideon Gina Glenn Grace Greta Guy Hana Hank Harriet
  Hassan Hazel Hector Heidi Henry Hilda Hiro Holly Hugo Ian Ida Idris Imani Ines Ingrid Irene Isaac Ivan Ivy Jade
  Jamal Janet Jasper Jenna Joel Jonas Josie Juan Judith Julian Kai Karim Kate Keith Kenji Kira Kofi Lara Lars Layla
  Leah Leon Lewis Lila Linus Lorna Luca Lucy Luis Mabel Malik Marco Marta Maya Mei Milo Mina Miriam Mona Nadia
  Naomi Nate Neil Nell Nico Nina Noel Nora Olga Oliver Omar Opal Oscar Otto Owen Pablo Paula Pearl Petra Philip
  Priya Quentin Quinn Rafael Ravi Reid Rhea Rita Robin Rosa Ruben Ruth Sadie Samir Sean Selma Silas Simon Sonia Stella
  Sven Talia Tariq Tessa Theo Tilda Toby Uma Ursula Vera Victor Viola Wade Wanda Wendy Xavier Yara Yusuf Zane Zoe`);

/** Joined with an ending, these make thousands of surnames and towns. */
export const STEMS = list(`
  Alder Amber Apple Arden Ash Barn Bay Beck Bell Berry Birch Black Bram Briar Bright Brook Buck Cald Carr Cedar
  Chad Clay Cliff Cole Copper Cran Crow Dal Dane Deer Dun East Elder Elm Ever Fair Farn Fen Flint Fox
  Gar Glad Glen Gold Gran Gray Green Had Hall Hart Haw Hay Heath High Hol Iron Kel Ken King Kirk
  Lake Lang Lark Lin Lock Long Lynd Maple Mar Mead Mel Mill Moor Nether New North Oak Over Pem Pine
  Rad Raven Red Ridge Rock Rose Rush Sand Shel Silver South Stan Stone Thorn Under Wake West Whit Win Wood`);

export const ENDINGS = list(`
  bank borough bourne bridge burn bury by combe cott court croft dale den don fell field ford gate grove ham
  haven hill holt hurst land leigh ley low mere mont more ridge shaw stead ton vale ward well wick worth`);

export const STREET_KINDS = list('Street Road Avenue Lane Drive Way Court Place');

export const COMPANY_KINDS = list('Group Partners Systems Trading Works Supply Labs Services');

export const PROSE = list(`
  account advice agenda answer autumn balance brief budget call change choice contract copy delivery detail draft
  estimate event feedback figure follow form goal idea invoice issue item letter list meeting message month
  note offer office option order outline plan price project question quote reason record renewal reply report
  request review sample schedule season service spring step summary support team topic trial update visit week`);
