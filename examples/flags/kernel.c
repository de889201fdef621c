/* Smooths a signal again and again, and prints a sum so that no compiler can skip the work. */
#include <math.h>
#include <stdio.h>

enum { SIZE = 4096, ROUNDS = 1000 };

int main(void) {
    static float signal[SIZE], smooth[SIZE];
    float total = 0;
    for (int i = 0; i < SIZE; i++) signal[i] = 1 + i % 17;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 1; i < SIZE - 1; i++) smooth[i] = (signal[i - 1] + signal[i] + signal[i + 1]) / 3;
        for (int i = 1; i < SIZE - 1; i++) total += sqrtf(signal[i] = smooth[i]) / SIZE;
    }
    printf("%g\n", total);
    return 0;
}
