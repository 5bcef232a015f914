/* Moving the calling thread to another CPU, if its affinity allows, without confining it. */
#pragma once

void affinity_move_to(int cpu);
void affinity_move_away(void);
