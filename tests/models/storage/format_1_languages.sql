-- More rows for format_1_rows.sql: a message in several languages, with the keys that format 1 gave it.
-- Never edit this.
INSERT INTO shelves VALUES(9,5,1);
INSERT INTO tallies VALUES(9,0,1);
INSERT INTO messages VALUES(16,9,0,1855135834,-16,'learn',0,NULL,NULL,NULL,1798753840943,NULL,'고양이가 l''horloge pizza🍕 İzmir');
INSERT INTO places VALUES(9,79870599258,16,0);
INSERT INTO places VALUES(9,4483210283745026142,16,0);
INSERT INTO places VALUES(9,6742768268327657564,16,0);
INSERT INTO places VALUES(9,6991002915807174747,16,0);
INSERT INTO places VALUES(9,7515496475216846941,16,0);
